"""A run that waits for its buyer's answer keeps its hold, but has no worker and no lease.

Each function locks the run's row and then reads the journal, so an answer, a Stop and the worker can come in any order.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from agents_runtime.core.events import Answered, Asked
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import Status, StopReason
from agents_runtime.engine import questions
from marketplace import refusals
from marketplace.runs import dispatch, leases, queries, recording
from marketplace.runs.models import Run

LONGEST_WAIT_H = 24


def open_question(run: Run) -> Asked | None:
    """It can be answered from the moment it is asked, while the run's other branches are still finishing."""
    return None if run.ended_at or run.stop_requested else questions.open_question(_exchanges(run))


@transaction.atomic
def park(lease: leases.Lease) -> bool:
    """False if the answers came first. The worker then still has the run, and goes on with it."""
    run = leases.locked(lease)
    if run.stop_requested:
        recording.close_without_running(run, StopReason.STOPPED, "The run was stopped.")
    elif open_question(run):
        leases.release(lease)
        _wait(run)
    else:
        return False
    return True


@transaction.atomic
def answer(*, run: Run, step: str, text: str | None) -> None:
    """With no text, the team decides. Giving the same answer again does nothing."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    exchanges = [entry.event for entry in _exchanges(run)]
    question = next((each for each in exchanges if isinstance(each, Asked) and each.step == step), None)
    if question is None:
        raise refusals.Conflict("This run has asked no question at that step.", field="step")
    with refusals.about("text"):
        entry = questions.answer(question, text)
    if entry.event in exchanges:
        return
    if any(isinstance(each, Answered) and each.step == step for each in exchanges):
        raise refusals.Conflict("This question is already settled, and the team has gone on.")
    if run.ended_at or run.stop_requested:
        raise refusals.Conflict("This run has ended or is stopping, so it takes no answer.")
    _record(run, entry)


@transaction.atomic
def end_overdue_waits() -> None:
    """The buyer is away, so every open question is left to the team."""
    overdue = Run.objects.filter(ended_at=None, waiting_until__lt=Now())
    for run in overdue.select_for_update(no_key=True, skip_locked=True)[: leases.SWEEP_BATCH]:
        while question := open_question(run):
            _record(run, questions.answer(question, None))


def _record(run: Run, entry: Entry) -> None:
    recording.append(run, [entry])
    if run.waiting_until is None:  # a worker has it, or will, and finds the answer before it parks
        return
    if open_question(run):
        _wait(run)
    else:
        Run.objects.filter(pk=run.pk).update(status=Status.QUEUED, waiting_until=None, queued_at=Now())
        transaction.on_commit(lambda: dispatch.enqueue(run.pk), robust=True)


def _wait(run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(status=Status.WAITING, waiting_until=Now() + timedelta(hours=LONGEST_WAIT_H))


def _exchanges(run: Run) -> list[Entry]:
    return queries.entries(run, types=("question.asked", "question.answered"))
