"""A bounty closes once, under its lock. Its escrow and every stake move in the same transaction."""

import hashlib
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from agents_runtime.core.outcome import StopReason
from marketplace import sweeps
from marketplace.accounts.models import User
from marketplace.bounties import news, queries
from marketplace.bounties.models import Bounty, Entry
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import Conflict
from marketplace.runs import queries as run_queries
from marketplace.runs import services as runs
from marketplace.runs.models import Run, Upload

SWEEP_BATCH = 200


def lock(bounty: Bounty) -> None:
    bounty.refresh_from_db(from_queryset=Bounty.objects.select_for_update(no_key=True))


def decide(*, bounty: Bounty, now: datetime) -> None:
    """Pays the first verified delivery, or returns the escrow after the deadline. Otherwise it does nothing."""
    with transaction.atomic():
        lock(bounty)
        _decide(bounty, now)
    _stop_the_rest()


def sweep(*, now: datetime) -> None:
    is_won = Exists(queries.in_time().filter(bounty=OuterRef("pk")))
    due = Bounty.objects.filter(Q(is_won) | Q(deadline__lte=now), state=Bounty.State.OPEN)
    for bounty in due.order_by("deadline")[:SWEEP_BATCH]:
        with sweeps.apart(bounty), transaction.atomic():
            lock(bounty)
            _decide(bounty, now)
    _stop_the_rest()


def take_down(*, operator: User, bounty: Bounty, reason: str, now: datetime) -> None:
    """Hides it for good. A delivery that has already won is still paid."""
    with transaction.atomic():
        reason = roles.authorise(operator, reason, needs_reason=True)
        lock(bounty)
        if bounty.is_taken_down:
            raise Conflict("This bounty is already taken down.")
        before: log.Facts = {"taken_down": False, "state": bounty.state}
        _decide(bounty, now)
        bounty.taken_down_for = reason
        bounty.save(update_fields=["taken_down_for"])
        if bounty.is_open:
            close_unpaid(bounty, Bounty.State.CANCELLED, now=now)
        after: log.Facts = {"taken_down": True, "state": bounty.state}
        log.record(operator, Action.Kind.TAKE_DOWN, str(bounty), reason, before=before, after=after)
        news.of_takedown(bounty)
    _stop_the_rest()


def close_unpaid(bounty: Bounty, state: Bounty.State, *, now: datetime) -> None:
    """The caller holds its lock. Nothing shows that its checks could be passed, so every stake returns."""
    _settle_stakes(bounty, are_checks_passable=False)
    ledger.post(
        TransferKind.ESCROW_RETURN, wallet=bounty.wallet, amount_micros=bounty.reward_micros, reference=bounty.reference
    )
    _close(bounty, state, now)


def _decide(bounty: Bounty, now: datetime) -> None:
    if not bounty.is_open:
        return
    # A run is given its time of ending under its own lock. Once these are held, no earlier one can still turn up.
    live = Run.objects.filter(pk__in=bounty.entries.values("run"), ended_at=None)
    list(live.order_by("pk").select_for_update(no_key=True).values("pk"))
    if first := queries.in_time().filter(bounty=bounty).order_by("run__ended_at", "pk").first():
        _award(bounty, first, now)
    elif bounty.deadline <= now:
        close_unpaid(bounty, Bounty.State.EXPIRED, now=now)


def _award(bounty: Bounty, entry: Entry, now: datetime) -> None:
    _settle_stakes(bounty, are_checks_passable=True)
    bounty.winner = entry
    bounty.sale = earnings.sell(
        Sale.Kind.BOUNTY,
        wallet=bounty.wallet,
        amount_micros=bounty.reward_micros,
        split=Split(**entry.split),
        subject=bounty.reference,
        listing=entry.run.version.listing,
    )
    bounty.delivery = Upload.objects.create(
        owner=bounty.poster,
        digest=hashlib.sha256(bounty.reference.encode()).hexdigest(),
        name="The delivery of a bounty",
        files={path: file.model_dump() for path, file in run_queries.files(entry.run).items()},
    )
    _close(bounty, Bounty.State.AWARDED, now)


def _settle_stakes(bounty: Bounty, *, are_checks_passable: bool) -> None:
    """Takes every wallet lock that closing needs. A forfeit goes to the store, so no poster gains by one."""
    staked = list(bounty.entries.filter(stake_micros__gt=0).select_related("run__wallet"))
    ledger.lock_in_order(*{bounty.wallet, *(entry.run.wallet for entry in staked)})
    for entry in staked:
        entry.is_forfeited = are_checks_passable and entry.run.stop_reason == StopReason.ACCEPTANCE_FAILED
        entry.save(update_fields=["is_forfeited"])
        kind = TransferKind.FORFEIT if entry.is_forfeited else TransferKind.ESCROW_RETURN
        ledger.post(kind, wallet=entry.run.wallet, amount_micros=entry.stake_micros, reference=entry.reference)


def _close(bounty: Bounty, state: Bounty.State, now: datetime) -> None:
    bounty.state, bounty.closed_at = state, now
    bounty.save()
    news.of_closing(bounty)


def _stop_the_rest() -> None:
    """Each in its own transaction, since ending a run locks its wallet. The sweeper finds any that a crash leaves."""
    left = Run.objects.filter(ended_at=None, stop_requested=False, bounty_entry__bounty__closed_at__isnull=False)
    for run in left.only("pk")[:SWEEP_BATCH]:
        with sweeps.apart(run):
            runs.stop(run=run)
