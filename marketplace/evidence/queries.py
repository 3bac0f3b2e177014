"""What a version's recent runs cost, how long they took, and how many succeeded."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from agents_runtime.core.outcome import Status
from marketplace.catalog.models import Version
from marketplace.runs.models import Run
from marketplace.runs.queries import DID_NO_WORK

MAX_RUNS = 100


@dataclass(frozen=True)
class Typical:
    """With no success among the runs, the figures say only what was spent before they ended."""

    runs: int
    succeeded: int
    cost_micros: int  # the median
    high_cost_micros: int  # nine in ten cost no more
    seconds: int  # the median, from launch to end
    is_creators_own: bool  # nobody else has run it yet


@dataclass
class _Job:
    """A run with its continuations, which between them did the work once."""

    micros: int = 0
    seconds: float = 0
    has_succeeded: bool = False


def typical(version: Version) -> Typical | None:
    """A creator could run easy goals until the figures look good, so theirs count only until somebody else's do."""
    ended = version.runs.filter(ended_at__isnull=False, parent=None)  # a fork or a change begins with work done
    ended = ended.filter(hired_by=None)  # a rival could hire a team for jobs that make it look bad
    ended = ended.filter(room=None)  # a suite's cases are not what buyers ask for
    led_to_work = Exists(Run.objects.filter(continues=OuterRef("pk")).exclude(DID_NO_WORK))
    ended = ended.filter(~DID_NO_WORK | led_to_work)
    creator_id = version.listing.owner_id
    if jobs := _jobs(ended.exclude(owner=creator_id) if creator_id else ended):
        return _summary(jobs, is_creators_own=False)
    jobs = _jobs(ended) if creator_id else []
    return _summary(jobs, is_creators_own=True) if jobs else None


def _jobs(runs: QuerySet[Run]) -> list[_Job]:
    fields = "pk", "continues", "spent_micros", "status", "created_at", "ended_at"
    recent = list(runs.order_by("-created_at").values_list(*fields)[:MAX_RUNS])
    jobs: list[_Job] = []
    job_of: dict[UUID, _Job] = {}
    for run_id, continues, micros, status, created_at, ended_at in reversed(recent):
        if continues is None:
            jobs.append(job := _Job())
        elif continues in job_of:
            job = job_of[continues]
        else:
            continue
        job_of[run_id] = job
        job.micros += micros
        job.seconds += (ended_at - created_at).total_seconds()
        job.has_succeeded |= status == Status.SUCCEEDED
    return jobs


def _summary(jobs: Sequence[_Job], *, is_creators_own: bool) -> Typical:
    successes = [job for job in jobs if job.has_succeeded]

    def figure(of: Callable[[_Job], float], percent: int) -> int:
        # A run that ended early would have needed at least what it used: it may raise a figure, but never lower it.
        return math.ceil(max(_percentile(map(of, sample), percent) for sample in (jobs, successes) if sample))

    return Typical(
        runs=len(jobs),
        succeeded=len(successes),
        cost_micros=_rough(figure(lambda job: job.micros, 50)),
        high_cost_micros=_rough(figure(lambda job: job.micros, 90)),
        seconds=figure(lambda job: job.seconds, 50),
        is_creators_own=is_creators_own,
    )


def _rough(micros: int) -> int:
    """Up to two significant digits: more would promise what an estimate cannot."""
    step: int = 10 ** max(len(str(micros)) - 2, 0)
    return -(-micros // step) * step


def _percentile(values: Iterable[float], percent: int) -> float:
    """Between two values, the higher."""
    ordered = sorted(values)
    return ordered[len(ordered) * percent // 100]
