from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from marketplace.accounts.models import User
from marketplace.catalog.models import Version
from marketplace.races.models import Race
from marketplace.runs.models import Run


def races_of(user: User) -> QuerySet[Race]:
    """Every door starts here, so someone else's race is the same as no race."""
    races = Race.objects.filter(first__owner=user).order_by("-created_at")
    return races.select_related("first__version__listing", "second__version__listing")


def names_of(versions: Iterable[Version]) -> list[str]:
    """Two creators can choose one title."""
    slugs, labels = zip(*((each.listing.slug, each.team.label) for each in versions), strict=True)
    return list(labels if len({label.casefold() for label in labels}) == len(labels) else slugs)


def seconds_taken(run: Run) -> int:
    """Since the launch, so with any wait for a worker, a model or a person."""
    return max(0, round(((run.ended_at or timezone.now()) - run.created_at).total_seconds()))
