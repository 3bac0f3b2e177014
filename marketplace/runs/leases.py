"""Which worker may write to a run. Each claim raises the run's token, so whoever held it before can write nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, Q, QuerySet, Window
from django.db.models.functions import Now, RowNumber

from agents_runtime.core.journal import JournalLost
from agents_runtime.core.outcome import Status, StopReason
from marketplace.runs import recording
from marketplace.runs.models import Run

MAX_LAPSED_LEASES = 5  # a run that keeps killing its workers must not do so for ever
SWEEP_BATCH = 500


@dataclass(frozen=True)
class Lease:
    run_id: UUID
    token: int


def unheld() -> QuerySet[Run]:
    """Live runs that no worker has. Time is the database's, since workers' clocks may differ."""
    return Run.objects.filter(Q(lease_expires_at=None) | Q(lease_expires_at__lt=Now()), ended_at=None)


def _claimable() -> QuerySet[Run]:
    return unheld().filter(waiting_until=None)


@transaction.atomic
def claim(run_id: UUID) -> tuple[Lease, Run] | None:
    """None too if its row is locked, as it may be by a frozen worker. It then stays in line."""
    unlocked = _claimable().select_for_update(no_key=True, of=["self"], skip_locked=True)
    run = unlocked.select_related("version__listing").filter(pk=run_id).first()
    if run is None:
        return None
    run.lapsed_leases += run.lease_expires_at is not None
    if run.lapsed_leases > MAX_LAPSED_LEASES:
        recording.close_without_running(run, StopReason.PLATFORM_FAULT, "Workers failed on this run too many times.")
        return None
    lease = Lease(run.pk, run.lease_token + 1)
    Run.objects.filter(pk=run.pk).update(
        status=Status.RUNNING,
        lease_token=lease.token,
        lease_expires_at=_expiry(),
        lapsed_leases=run.lapsed_leases,
        replay_before_parking=False,
        replay_at_once=False,
    )
    return lease, run


def locked(lease: Lease) -> Run:
    """The run's row, locked for the rest of the transaction, if the lease is still the latest."""
    run = _held_by(lease).select_for_update(no_key=True).first()
    if run is None:
        raise JournalLost("Another worker has this run now, or it has ended.")
    return run


def check(held: Collection[Lease], *, renew: bool) -> dict[Lease, bool]:
    """For each lease that is still good, whether the run's owner has asked to stop it."""
    live = Run.objects.filter(pk__in=[lease.run_id for lease in held], ended_at=None)
    with transaction.atomic():
        rows = live.values_list("pk", "lease_token", "stop_requested")
        good = {Lease(pk, token): stop for pk, token, stop in rows if Lease(pk, token) in held}
        if renew and good:
            # In order of id, as every statement that locks several runs must, and checking the tokens again.
            rows_locked = live.order_by("pk").select_for_update(no_key=True).values_list("pk", "lease_token")
            ours = [pk for pk, token in rows_locked if Lease(pk, token) in good]
            live.filter(pk__in=ours).update(lease_expires_at=_expiry())
    return good


def release(lease: Lease) -> None:
    """Hands the run back at once, instead of when the lease would lapse."""
    _held_by(lease).update(status=Status.QUEUED, lease_token=lease.token + 1, lease_expires_at=None)


def next_in_line(most: int) -> list[tuple[UUID, int]]:
    """Runs that want a worker, with their owners' ids. Each owner's oldest comes before anybody's second."""
    line = _claimable().annotate(place=Window(RowNumber(), partition_by="owner", order_by="queued_at"))
    return list(line.order_by("place", "queued_at").values_list("pk", "owner")[:most])


def _held_by(lease: Lease) -> QuerySet[Run]:
    return Run.objects.filter(pk=lease.run_id, lease_token=lease.token, ended_at=None)


def _expiry() -> Expression:
    return Now() + timedelta(seconds=settings.LEASE_S)
