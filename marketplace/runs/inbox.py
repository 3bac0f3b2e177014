"""Which questions wait for whom."""

from django.db.models import Q, QuerySet

from marketplace.accounts.models import User
from marketplace.runs.models import Question, Run

_OPEN = Q(is_open=True, run__stop_requested=False)


def asked_of(user: User) -> QuerySet[Question]:
    """Every door to a question starts here, so someone else's question is the same as no question."""
    return _questions().filter(Q(seat=None, run__owner=user) | Q(seat__user=user), run__room=None)


def waiting_for(user: User) -> QuerySet[Question]:
    return asked_of(user).filter(_OPEN)


def all_open() -> QuerySet[Question]:
    """They can be answered from the moment they are asked, while the run's other branches go on."""
    return _questions().filter(_OPEN)


def open_in(run: Run) -> QuerySet[Question]:
    return all_open().filter(run=run)


def _questions() -> QuerySet[Question]:
    return Question.objects.select_related("run__version__listing", "run__owner", "seat__user")
