"""A run that waits for an answer or a hire, or is paused, keeps its hold, but has no worker and no lease.

Each function locks the run's row and then reads, so an answer, a pause, a Stop and the worker can come in any order.
"""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import WAIT_H, Asked
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import Status, StopReason
from agents_runtime.engine import questions
from marketplace import refusals, sweeps
from marketplace.accounts.models import User
from marketplace.runs import dispatch, files, inbox, leases, queries, recording, rooms, wages
from marketplace.runs.models import Question, Run

LONGEST_WAIT_H = WAIT_H  # unless the question sets another


def open_question(run: Run) -> Asked | None:
    question = inbox.open_in(run).first()
    return question.asked if question else None


def locked(run: Run) -> Run:
    return Run.objects.select_for_update(no_key=True).get(pk=run.pk)


@transaction.atomic
def park(lease: leases.Lease) -> bool:
    """False if the run can already go on. The worker then still has it, and advances it again."""
    run = leases.locked(lease)
    if run.stop_requested:
        recording.close_without_running(run, StopReason.STOPPED, "The run was stopped.")
        return True
    can_go_on = pass_on_declined(run) or run.replay_before_parking or run.replay_at_once
    can_go_on = can_go_on or not (open_question(run) or queries.open_hires(run).exists())
    if can_go_on and not run.paused_until:
        Run.objects.filter(pk=run.pk).update(replay_before_parking=False, replay_at_once=False)
        return False
    leases.release(lease)
    wait(run)
    return True


def answer(
    *, run: Run, step: str, text: str | None = None, comment: str = "", values: Mapping[str, str] | None = None
) -> None:
    """The buyer's answer to a question that is named by its step."""
    reply(user=run.owner, question=buyers_question(run, step), text=text, comment=comment, values=values)


def buyers_question(run: Run, step: str) -> Question:
    rooms.require_unmeasured(run)
    question = run.questions.filter(step=step).first() if step.isprintable() else None
    if question is None:
        raise refusals.Conflict("This run has asked no question at that step.", field="step")
    if question.person != run.owner:
        raise refusals.Conflict("This question is for someone whom you invited. Take their seat to answer it.")
    return question


def reply(
    *,
    user: User,
    question: Question,
    text: str | None = None,
    comment: str = "",
    values: Mapping[str, str] | None = None,
) -> None:
    """With no text or values, the team decides. Giving the same answer again does nothing."""
    if values is None:
        _settle(user, question, _valid("text", lambda: questions.answer(question.asked, text, comment=comment)))
    else:
        _settle(user, question, _valid("values", lambda: questions.filled(question.asked, values)))


def upload(*, user: User, question: Question, name: str, content: bytes) -> None:
    entry = _valid("file", lambda: questions.uploaded(question.asked, name, content))
    if question.is_open:  # so that a settled question cannot be used to fill the disk
        files.keep({name: content})
    _settle(user, question, entry)


def pass_on_declined(run: Run) -> bool:
    """Leaves to the team what is asked of a seat that nobody wants, or in a measured run. Returns whether any was."""
    asked = inbox.open_in(run) if run.is_measured else inbox.open_in(run).filter(seat__declined=True)
    unwanted = [questions.answer(each.asked, None) for each in asked]
    if unwanted:
        recording.append(run, unwanted)
    return bool(unwanted)


def end_overdue_waits() -> None:
    """Each in its own transaction, since ending a run locks its wallet."""
    overdue = Run.objects.filter(ended_at=None, waiting_until__lt=Now())
    for run_id in overdue.values_list("pk", flat=True)[: leases.SWEEP_BATCH]:
        with sweeps.apart(f"run {run_id}"), transaction.atomic():
            if run := overdue.select_for_update(no_key=True, skip_locked=True).filter(pk=run_id).first():
                _end_wait(run)


def wake(run: Run) -> None:
    """Lets a run go on with what has changed, unless it is paused."""
    if run.waiting_until is None:  # a worker has it, or will
        Run.objects.filter(pk=run.pk).update(replay_before_parking=True)
    elif run.paused_until:
        wait(run)
    else:
        Run.objects.filter(pk=run.pk).update(status=Status.QUEUED, waiting_until=None, queued_at=Now())
        transaction.on_commit(lambda: dispatch.enqueue(run.pk), robust=True)


def wait(run: Run) -> None:
    """For a run with no lease that is paused, or has a question or a hire open. A new question's clock starts here."""
    now = timezone.now()
    for question in inbox.open_in(run).filter(due_at=None):
        run.questions.filter(pk=question.pk).update(due_at=now + timedelta(hours=question.asked.deadline_h))
    is_only_hiring = not (run.paused_until or open_question(run)) and queries.open_hires(run).exists()
    status = Status.RUNNING if is_only_hiring else Status.WAITING  # which tells a program that a person is needed
    Run.objects.filter(pk=run.pk).update(status=status, waiting_until=_soonest_deadline(run))


def _end_wait(run: Run) -> None:
    """A question is left to the team. A pause ends in a Stop, since its buyer wanted no more spent."""
    reached = max(timezone.now(), _soonest_deadline(run))  # this clock may be behind the database's
    if run.paused_until and run.paused_until <= reached:
        recording.close_without_running(run, StopReason.STOPPED, "The run was paused, and not resumed in time.")
        return
    missed = inbox.open_in(run).filter(due_at__lte=reached)
    recording.append(run, [questions.timed_out(each.asked) for each in missed])
    wake(run)


def _soonest_deadline(run: Run) -> datetime:
    deadlines = [run.paused_until, *inbox.open_in(run).values_list("due_at", flat=True)]
    unless_woken = recording.LOOK_AT_HIRES_AFTER if queries.open_hires(run).exists() else timedelta()
    return min(filter(None, deadlines), default=timezone.now() + unless_woken)


def _valid(field: str, make: Callable[[], Entry]) -> Entry:
    try:
        return make()
    except questions.BadField as error:
        raise refusals.Refusal(str(error), field=f"values.{error.name}" if field == "values" else field) from error
    except BadInput as error:
        raise refusals.Refusal(str(error), field=field) from error


@transaction.atomic
def _settle(user: User, question: Question, entry: Entry) -> None:
    run = locked(question.run)
    if (theirs := inbox.asked_of(user).filter(pk=question.pk).first()) is None:
        raise refusals.Conflict("This question is no longer yours to answer.")
    if earlier := [each for each in queries.entries(run, types=["question.answered"]) if each.key == entry.key]:
        if earlier[0].event != entry.event:
            raise refusals.Conflict("This question is already settled, and the team has gone on.")
        return
    if run.ended_at or run.stop_requested:
        raise refusals.Conflict("This run has ended or is stopping, so it takes no answer.")
    recording.append(run, [entry, *wages.earned_by(entry, theirs)])
    has_more = inbox.waiting_for(user).filter(run=run, seat=question.seat).exists()
    if run.waiting_until and has_more and question.asked.kind != "approve":  # what is approved should happen now
        wait(run)  # they are at their desk, and one replay will do for all their answers
    else:
        wake(run)
