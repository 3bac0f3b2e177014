"""What a buyer can do to a team at work, short of stopping it. Each leaves an entry in the journal."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agents_runtime.core.events import Notice
from agents_runtime.core.journal import Entry
from agents_runtime.engine import questions
from marketplace import refusals
from marketplace.runs import leases, queries, recording, rooms, waiting
from marketplace.runs.models import Run

LONGEST_PAUSE_H = 24
MAX_PAUSES = 100


def pause(*, run: Run) -> None:
    """The worker finishes the calls under way and then lets go. Pausing again does not move the deadline."""
    _with_its_hires(run, _pause)


def resume(*, run: Run) -> None:
    _with_its_hires(run, _resume)


def _with_its_hires(run: Run, change: Callable[[Run], None]) -> None:
    change(run)
    for hired in queries.hired_under(run):
        with suppress(refusals.Conflict):  # it has ended
            change(hired)


@transaction.atomic
def _pause(run: Run) -> None:
    run = _live(run)
    if run.paused_until:
        return
    if run.entries.filter(key__startswith=":paused").count() >= MAX_PAUSES:
        raise refusals.Conflict(f"A run can be paused {MAX_PAUSES} times. Stop it, and continue it when you are ready.")
    run.paused_until = timezone.now() + timedelta(hours=LONGEST_PAUSE_H)
    _note(run, "paused")
    if leases.unheld().filter(pk=run.pk).exists():
        leases.release(leases.Lease(run.pk, run.lease_token))  # in case its worker has only stalled
        waiting.wait(run)


@transaction.atomic
def _resume(run: Run) -> None:
    run = _live(run)
    if run.paused_until:
        run.paused_until = None
        _note(run, "resumed")
        waiting.wake(run)


@transaction.atomic
def steer(*, run: Run, text: str) -> None:
    """Every model call that starts after this is told it."""
    run = _live(run)
    with refusals.about("text"):
        recording.append(run, [questions.steer(queries.entries(run, types=["message"]), text)])
    Run.objects.filter(pk=run.pk).update(replay_at_once=True)


def _live(run: Run) -> Run:
    rooms.require_unmeasured(run)
    run = waiting.locked(run)
    if run.ended_at or run.stop_requested:
        raise refusals.Conflict("This run has ended or is stopping.")
    return run


def _note(run: Run, done: str) -> None:
    key = f":{done}:{uuid.uuid4().hex}"  # unlike any that an earlier run has handed down
    recording.append(run, [Entry(key=key, event=Notice(step="", text=f"The buyer {done} the run."))])
