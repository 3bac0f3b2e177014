"""Takes an attempt whose run has ended to its result, to its judge, or to a setback, which is no score.

Hidden checks are run here and nowhere else: after the run, in a sandbox of their own, and outside every journal.
"""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from agents_runtime.core.sandbox import Sandbox
from agents_runtime.evals import attempts
from agents_runtime.evals.marks import Unscorable
from agents_runtime.evals.suite import Case
from marketplace import database
from marketplace.measurements import driving, launching, results, stages
from marketplace.measurements.models import Attempt
from marketplace.runs.files import StoredBlobs
from marketplace.runs.models import Run

REST = timedelta(seconds=15)  # times the setbacks so far

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Work:
    case: Case
    journals: attempts.Journals
    judged: attempts.Journals
    seconds: float


def due() -> QuerySet[Attempt]:
    return Attempt.objects.filter(stages.TO_SCORE)


async def score(attempt_id: int, sandbox: Sandbox) -> None:
    """If this is cut short, the claim lapses and the sweeper offers the attempt again."""
    if not (attempt := await database.call(_claim, attempt_id)):
        return
    assert attempt.latest_run
    if launching.is_interrupted(attempt.latest_run):
        await database.call(_set_back, attempt, _why_interrupted(attempt.latest_run), needs_a_run=True)
    else:
        try:
            await _while_claimed(attempt, asyncio.create_task(_assess(attempt, sandbox)))
        except Unscorable as error:
            await database.call(_set_back, attempt, str(error))
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Attempt %s could not be scored", attempt_id)
            await database.call(_set_back, attempt, "AgentStore itself failed while scoring it.")
    await database.call(_advance_its_batch, attempt.latest_run)


async def _assess(attempt: Attempt, sandbox: Sandbox) -> None:
    work, blobs = await database.call(_work_of, attempt), StoredBlobs()
    if not work.judged and await attempts.order_for_judge(work.case, work.journals, blobs):
        await database.call(_change, attempt, needs_a_run=True, busy_until=None, setbacks=0, setback="")
        return
    result = await attempts.assess(work.case, work.journals, blobs, sandbox, seconds=work.seconds, judged=work.judged)
    await database.call(results.record, attempt, result)


async def _while_claimed(attempt: Attempt, task: asyncio.Task[None]) -> None:
    try:
        while not (await asyncio.wait([task], timeout=settings.LEASE_S / 4))[0]:
            await database.call(_change, attempt, busy_until=_lease_end())
        task.result()
    finally:
        task.cancel()


@transaction.atomic
def _claim(attempt_id: int) -> Attempt | None:
    """It counts as a setback from the start, so a delivery that kills its scorer cannot do so for ever."""
    rows = due().select_for_update(no_key=True, skip_locked=True, of=["self"]).select_related("run", "judge")
    if attempt := rows.filter(pk=attempt_id).first():
        attempt.setbacks += 1
        _change(attempt, setbacks=attempt.setbacks, busy_until=_lease_end())
    return attempt


def _work_of(attempt: Attempt) -> _Work:
    took = (run.ended_at - run.created_at for run in launching.chain(attempt.run) if run.ended_at)
    case = attempt.measurement.suite.case(attempt.case)
    journals = launching.journals(attempt.run), launching.journals(attempt.judge)
    return _Work(case, *journals, seconds=sum(took, timedelta()).total_seconds())


def _why_interrupted(run: Run) -> str:
    """Not its `detail`, since a baseline's run may be somebody else's."""
    whose = "The judge's run" if run.is_judging else "Its run"
    return f"{whose} ended early: {run.stop_reason.replace('_', ' ')}."


def _set_back(attempt: Attempt, why: str, *, needs_a_run: bool = False) -> None:
    rest_until = Now() + REST * attempt.setbacks if attempt.setbacks < stages.MAX_SETBACKS else None
    _change(attempt, setback=why, needs_a_run=needs_a_run, busy_until=rest_until)


def _change(attempt: Attempt, **fields: Any) -> None:
    """Unless it has moved on since it was claimed."""
    as_claimed = {"pk": attempt.pk, "run": attempt.run_id, "judge": attempt.judge_id, "needs_a_run": False}
    Attempt.objects.filter(stages.UNSCORED, **as_claimed).update(**fields)


def _lease_end() -> object:
    return Now() + timedelta(seconds=settings.LEASE_S)


def _advance_its_batch(run: Run) -> None:
    for batch_id in run.batches.values_list("pk", flat=True):
        driving.advance(batch_id)
