from collections import defaultdict
from uuid import UUID

from django.db.models import QuerySet, Sum

from marketplace.accounts.models import User
from marketplace.improvements.models import Improvement, Task
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Attempt


def improvements_of(user: User) -> QuerySet[Improvement]:
    """Every door starts here, so someone else's is the same as none."""
    return user.improvements.select_related("suite").order_by("-created_at", "pk")


def open_task(improvement: Improvement) -> Task | None:
    return improvement.tasks.filter(spent_micros=None).select_related("batch", "coach_run").first()


def runs_behind(improvement: Improvement) -> dict[int | None, list[tuple[str, UUID]]]:
    """By `Task.trial`. Each has its case, or else is the coach's."""
    tasks = list(improvement.tasks.select_related("batch"))
    started = Attempt.objects.filter(measurement__in={task.batch.measurement_id for task in tasks if task.batch})
    runs = {(each, case): run for each, case, run in started.values_list("measurement", "case", "run") if run}
    found: dict[int | None, dict[UUID, str]] = defaultdict(dict)  # a case that was resumed is in two batches
    for task in tasks:
        if task.coach_run_id:
            found[task.trial][task.coach_run_id] = "Coach"
        elif batch := task.batch:
            keys = ((batch.measurement_id, case) for case in batch.cases)
            found[task.trial] |= {runs[key]: key[1] for key in keys if key in runs}
    return {trial: [(name, run) for run, name in own.items()] for trial, own in found.items()}


def spent_micros(improvement: Improvement) -> int:
    closed = int(improvement.tasks.aggregate(micros=Sum("spent_micros", default=0))["micros"])
    return closed + (spent_on(task) if (task := open_task(improvement)) else 0)


def spent_on(task: Task) -> int:
    if task.batch:
        return measurements.spend(task.batch).spent_micros
    assert task.coach_run
    return task.coach_run.spent_micros
