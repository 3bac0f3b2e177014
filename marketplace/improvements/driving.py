"""Takes in the task that has ended, and starts the next. Both are one transaction, so a crash repeats nothing."""

from functools import partial

from django.db import transaction
from django.db.models import Q

from agents_runtime.evals.attempts import INTERRUPTIONS, Result
from agents_runtime.evals.improving import search
from agents_runtime.evals.improving.failures import Failure, failure_of
from marketplace import refusals, sweeps
from marketplace.accounts import services as accounts
from marketplace.improvements import queries
from marketplace.improvements.models import Improvement, Task
from marketplace.measurements import batches, launching
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Batch
from marketplace.runs import files
from marketplace.runs import queries as runs
from marketplace.runs.services import launch

PER_SWEEP = 100


def sweep() -> None:
    ended = Task.objects.filter(Q(batch__ended_at__isnull=False) | Q(coach_run__ended_at__isnull=False))
    for task in ended.filter(spent_micros=None).select_related("improvement__owner")[:PER_SWEEP]:
        with sweeps.apart(task.improvement):
            _advance(task.improvement)


def locked(improvement: Improvement) -> Improvement:
    accounts.lock(improvement.owner)
    return Improvement.objects.get(pk=improvement.pk)


def go_on(improvement: Improvement) -> None:
    """For a locked one with no open task. Raises Refusal."""
    left_micros = improvement.cap_micros - queries.spent_micros(improvement)
    if task := search.next_task(improvement.record, left_micros=left_micros):
        _start(improvement, task, left_micros)
    else:
        improvement.state = Improvement.State.FINISHED
    improvement.save_with_record()


@transaction.atomic
def _advance(improvement: Improvement) -> None:
    improvement = locked(improvement)
    if not ((task := queries.open_task(improvement)) and task.has_ended):
        return
    task.spent_micros = queries.spent_on(task)
    task.save(update_fields=["spent_micros"])
    try:
        if improvement.state == Improvement.State.STOPPING:  # a batch's results are kept, and found on resuming
            raise refusals.Conflict(improvement.detail)
        _take_in(improvement, task)
        with transaction.atomic():
            go_on(improvement)
    except refusals.Refusal as refusal:
        improvement.state, improvement.detail = Improvement.State.STOPPED, str(refusal)
        improvement.save_with_record()


def _start(improvement: Improvement, task: search.Measure | search.Consult, left_micros: int) -> None:
    record, owner, payer = improvement.record, improvement.owner, improvement.organisation
    if isinstance(task, search.Consult):
        version = batches.scratch_version(owner, task.team)
        run = launch(user=owner, version=version, goal=task.goal, cap_micros=record.case_cap_micros, organisation=payer)
        improvement.tasks.create(trial=len(record.trials), coach_run=run)
        return
    batch = batches.start_private(
        user=owner,
        team=task.team,
        suite=improvement.suite,
        case_ids=task.cases,
        cap_micros=min(left_micros, len(task.cases) * record.most_per_case_micros),
        case_cap_micros=record.case_cap_micros,
        model=improvement.model,
        organisation=payer,
    )
    improvement.tasks.create(trial=None if record.end else len(record.trials) - 1, batch=batch)


def _take_in(improvement: Improvement, task: Task) -> None:
    """Raises Refusal for work that was cut short."""
    if task.coach_run:
        ended = runs.ending(task.coach_run)
        assert ended
        if ended.stop_reason in INTERRUPTIONS:
            raise refusals.Conflict(f"The coach's run ended early. {ended.detail}")
        search.advised(improvement.record, ended.outputs)
    elif task.batch:
        if len(results := measurements.results_in(task.batch)) < len(task.batch.cases):
            raise refusals.Conflict(f"A batch stopped. {task.batch.detail}")
        search.measured(improvement.record, results, partial(_failure, task.batch))


def _failure(batch: Batch, result: Result) -> Failure:
    run = measurements.own_attempts(batch).get(case=result.case).run
    return failure_of(batch.measurement.version.team, result, launching.journals(run), files.read)
