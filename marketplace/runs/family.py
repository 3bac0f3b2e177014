"""Keeps a run and the teams that it has hired in step: Stop goes down, and endings come up.

No transaction here locks two runs, so each step can be lost to a crash. Each is safe to repeat, and the sweeper does.
"""

from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from agents_runtime.core import hiring
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine import hires, history
from marketplace import refusals
from marketplace.runs import leases, queries, recording, waiting
from marketplace.runs.models import Hire, Run


def stop(run: Run) -> None:
    _dismiss(run.pk)
    _report_upwards(run.hired_by_id)


def tend(run_id: UUID) -> None:
    """Passes on whatever has happened to this run, or to those that it hired."""
    for hired in Run.objects.filter(hired_by=run_id, hired_by__stop_requested=True, ended_at=None).only("pk"):
        _dismiss(hired.pk)
    _report_upwards(run_id)


def admit(run: Run) -> None:
    """For a hired run that is about to be saved. The caller has locked its owner, so hires are counted one by one."""
    assert run.hired_by
    employer = waiting.locked(run.hired_by)
    if employer.stop_requested or not not_begun().filter(pk=run.pk, reserved_micros__gte=run.cap_micros).exists():
        raise refusals.Conflict("This hire is no longer wanted.")
    require_room(employer)


def require_room(employer: Run) -> None:
    line = queries.with_employers(employer)
    with refusals.about(None):
        hires.require_room(employers=line, hires=len(queries.hired_under(line[-1])))


@transaction.atomic
def refuse(employer: Run, hire: str, ending: Entry) -> None:
    """Ends a hire whose run could not be started."""
    employer = waiting.locked(employer)
    if not employer.stop_requested and not_begun().filter(pk=hire).exists():
        recording.append(employer, [ending])
        waiting.wake(employer)


def not_begun() -> QuerySet[Hire]:
    return Hire.objects.filter(~Exists(Run.objects.filter(pk=OuterRef("pk"))), charged_micros=None)


def open_offers(run: Run) -> Iterator[Entry]:
    still_open = {str(pk) for pk in queries.open_hires(run).values_list("pk", flat=True)}
    for offer in queries.entries(run, types=["hire.started"]) if still_open else ():
        if hiring.read_offer(offer)[0].hire in still_open:
            yield offer


def _dismiss(run_id: UUID) -> None:
    with transaction.atomic():
        Run.objects.filter(pk=run_id, ended_at=None).update(stop_requested=True)
        if unheld := leases.unheld().select_for_update(no_key=True).filter(pk=run_id, put_off_ending="").first():
            recording.close_without_running(unheld, StopReason.STOPPED, "The run was stopped.")
    for hired_id in Run.objects.filter(hired_by=run_id, ended_at=None).values_list("pk", flat=True):
        _dismiss(hired_id)
    _catch_up(run_id)


def _report_upwards(run_id: UUID | None) -> None:
    while run_id and (run := _catch_up(run_id)).ended_at:
        run_id = run.hired_by_id


@transaction.atomic
def _catch_up(run_id: UUID) -> Run:
    run = Run.objects.select_for_update(no_key=True).get(pk=run_id)
    if endings := list(filter(None, (_ending(run, offer) for offer in open_offers(run)))):
        recording.append(run, endings)
        if run.put_off_ending:
            recording.append(run, [Entry.model_validate_json(run.put_off_ending)])
        else:
            waiting.wake(run)
    return run


def _ending(employer: Run, offer: Entry) -> Entry | None:
    hired, _ = hiring.read_offer(offer)
    if (run := employer.hires.filter(pk=hired.hire).first()) is None:
        return hiring.never_begun(hired) if employer.stop_requested else None
    if run.ended_at is None:
        return None
    ended = history.ending(queries.entries(run, types=["run.ended"]))
    assert ended
    return hiring.ending(
        offer, ended, charged_micros=run.paid_micros, is_dismissed=employer.stop_requested, is_unpaid=run.is_withheld
    )
