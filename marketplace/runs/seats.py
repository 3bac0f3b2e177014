"""Invitations to play a role.

An address need not be confirmed, so it gives nobody a seat, is never looked up, and is never written to. The seat
goes to the first signed-in user who accepts its secret link, which the buyer passes on.
"""

import secrets

from django.db import transaction
from django.db.models import Q, QuerySet

from agents_runtime.engine.order import Order
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import BUYER
from marketplace import refusals
from marketplace.accounts.models import User
from marketplace.runs import waiting
from marketplace.runs.models import Run, Seat

TOKEN_BYTES = 24


def invite(run: Run, order: Order) -> None:
    """Whoever has a seat in the run that this continues or is forked from keeps it."""
    earlier = run.continues or (run.parent if run.forked_at else None)
    kept = {seat.role: seat for seat in earlier.seats.filter(declined=False)} if earlier else {}
    for role, address in order.people.items():
        if address != BUYER:
            title, token = display_name(role, order.team.roles[role]), secrets.token_urlsafe(TOKEN_BYTES)
            run.seats.add(kept.get(role) or Seat.objects.create(role=role, title=title, address=address, token=token))


def open_to(user: User) -> QuerySet[Seat]:
    """Look up by token. A link that someone else has used is the same as no link."""
    is_free = Q(user=None, declined=False, runs__isnull=False, runs__ended_at=None)
    return Seat.objects.filter(is_free | Q(user=user)).distinct()


def held_by(user: User) -> QuerySet[Seat]:
    """In other people's live runs."""
    return user.seats.filter(runs__ended_at=None).exclude(runs__owner=user).distinct()


def first_run(seat: Seat) -> Run:
    return seat.runs.select_related("version__listing", "owner").earliest("created_at")


@transaction.atomic
def accept(*, user: User, seat: Seat) -> None:
    _claim(user, seat)
    Seat.objects.filter(pk=seat.pk).update(user=user)


@transaction.atomic
def decline(*, user: User, seat: Seat) -> None:
    """Also for leaving a seat. The team stands in from then on, without waiting."""
    live = _claim(user, seat)
    Seat.objects.filter(pk=seat.pk).update(user=None, declined=True)
    for run in live:
        if waiting.pass_on_declined(run):
            waiting.wake(run)


@transaction.atomic
def take_over(*, run: Run, role: str) -> None:
    """The buyer plays the role from now on. Its link, and whoever used it, lose all access."""
    seat = next((seat for seat in run.seats.all() if seat.role == role), None)
    if seat is None:
        raise refusals.Refusal("Nobody was invited to play that role in this run.", field="role")
    _lock(seat)
    Seat.objects.filter(pk=seat.pk).update(user=run.owner, declined=False)


def _claim(user: User, seat: Seat) -> list[Run]:
    live = _lock(seat)
    if not open_to(user).filter(pk=seat.pk).exists():
        raise refusals.Conflict("This invitation has been used or withdrawn. Ask for a new one.")
    return live


def _lock(seat: Seat) -> list[Run]:
    """Returns its live runs. Runs are locked first, and in order of id, as everywhere."""
    live = list(seat.runs.filter(ended_at=None).order_by("pk").select_for_update(no_key=True, of=["self"]))
    Seat.objects.select_for_update(no_key=True).get(pk=seat.pk)
    return live
