"""Keeps a batch going: starts the cases that fit under its cap, and ends it when no more can be done.

All that it knows is in the database, so any worker can do it, at any time and any number of times.
"""

from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agents_runtime.core.money import format_usd
from marketplace import refusals, sweeps
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.measurements import launching, queries, stages
from marketplace.measurements.models import Attempt, Batch
from marketplace.runs import rooms, supply

MAX_AT_ONCE = 8  # cases of one batch, and never more than its provider takes calls at once
BATCHES_PER_SWEEP = 500


class _CannotGoOn(Exception):
    def __init__(self, why: Batch.Why, detail: str) -> None:
        self.why, self.detail = why, detail


def advance(batch_id: UUID) -> None:
    """Each case is started in a transaction of its own, so the wallet is never locked for long."""
    for _ in range(MAX_AT_ONCE + 1):
        if not _step(batch_id):
            return


def sweep() -> None:
    for batch_id in Batch.objects.filter(ended_at=None).order_by("?").values_list("pk", flat=True)[:BATCHES_PER_SWEEP]:
        with sweeps.apart(f"batch {batch_id}"):
            advance(batch_id)


@transaction.atomic
def _step(batch_id: UUID) -> bool:
    """Returns whether it started a run."""
    if not (batch := _locked(batch_id)):
        return False
    unscored = queries.attempts_in(batch).filter(stages.UNSCORED)
    paid_for = batch.runs.values("pk")
    own = unscored.filter(stages.UNDER_WAY).filter(Q(judge__in=paid_for) | Q(judge=None, run__in=paid_for)).count()
    if batch.state == Batch.State.RUNNING:
        try:
            if _start_a_case(batch, unscored, under_way=own):
                return True
        except _CannotGoOn as cause:
            batch.state, batch.why, batch.detail = Batch.State.STOPPING, cause.why, cause.detail
            batch.save()
    if own or batch.runs.filter(ended_at=None).exists():
        return False
    if not unscored.exists():
        batch.state, batch.why, batch.detail, batch.ended_at = Batch.State.FINISHED, "", "", timezone.now()
        batch.save()
    elif batch.state == Batch.State.STOPPING:
        batch.state, batch.ended_at = Batch.State.STOPPED, timezone.now()
        batch.save()
    return False


def _locked(batch_id: UUID) -> Batch | None:
    """Its owner comes first, as in every launch."""
    if not (owner := User.objects.filter(batches=batch_id).first()):
        return None
    accounts.lock(owner)
    return owner.batches.select_for_update(no_key=True).filter(pk=batch_id, ended_at=None).first()


def _start_a_case(batch: Batch, unscored: QuerySet[Attempt], *, under_way: int) -> bool:
    """A case starts only when all that it can still cost fits, so no team is given less than another."""
    if stuck := unscored.filter(stages.GIVEN_UP).first():
        cause = stuck.setback or "Workers failed while scoring it."
        raise _CannotGoOn(Batch.Why.SETBACKS, f"{stuck.case} was tried {stages.MAX_SETBACKS} times. {cause}")
    if not (attempt := _next(unscored)):
        return False
    models = rooms.supply_of(batch.measurement.model, supply.read())
    if models.state == "failed":
        raise _CannotGoOn(Batch.Why.REFUSED, models.detail)
    # A case that rests keeps its place, or an outage would send one case after another against the provider.
    at_once = min(MAX_AT_ONCE, *(each.provider.concurrency for each in models.endpoints.values()))
    if models.state == "preparing" or under_way + unscored.filter(stages.RESTING).count() >= at_once:
        return False
    needed = launching.most_left_micros(attempt)
    try:
        if needed > (left := batch.cap_micros - queries.spend(batch).most_micros):
            detail = f"{format_usd(left)} is left of its cap, and the next case sets aside {format_usd(needed)}."
            raise _CannotGoOn(Batch.Why.CAP, detail)
        _launch(attempt, batch, needed)
    except _CannotGoOn as cause:
        if under_way and cause.why in (Batch.Why.CAP, Batch.Why.WALLET):  # they will give back what they do not use
            return False
        raise
    return True


def _next(unscored: QuerySet[Attempt]) -> Attempt | None:
    """In the order of the suite, so that a team and its baselines keep abreast. Another batch may want it too."""
    in_series = Q(measurement=OuterRef("measurement"), series=OuterRef("series")) & ~Q(series="")
    earlier = unscored.filter(in_series, position__lt=OuterRef("position"))
    in_its_room = Attempt.objects.filter(in_series, stages.UNDER_WAY)
    ready = unscored.filter(stages.TO_START, Q(series="") | (~Exists(earlier) & ~Exists(in_its_room)))
    return ready.select_for_update(no_key=True, skip_locked=True).first()


def _launch(attempt: Attempt, batch: Batch, needed_micros: int) -> None:
    try:
        with transaction.atomic():
            launching.launch(attempt, batch)
    except refusals.ShortWallet as short:
        lacking = "The wallet" if short.party_id else "Your monthly limit in the organisation"
        detail = f"{lacking} does not cover the {format_usd(needed_micros)} that the next case sets aside."
        raise _CannotGoOn(Batch.Why.WALLET, detail) from short
    except refusals.Refusal as refusal:
        raise _CannotGoOn(Batch.Why.REFUSED, str(refusal)) from refusal
