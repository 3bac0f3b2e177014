"""How far a batch has come, for its owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from marketplace.measurements import queries, stages
from marketplace.measurements.models import Attempt, Batch, Measurement


@dataclass(frozen=True)
class Tally:
    measurement: Measurement
    passed: int
    scored: int
    cases: int

    @property
    def failed(self) -> int:
        return self.scored - self.passed

    @property
    def unscored(self) -> int:
        return self.cases - self.scored


@dataclass(frozen=True)
class Cell:
    result: Result | None
    doing: str  # if it has no result: `running`, `scoring`, `judging`, or nothing
    setback: str
    run_id: UUID | None  # only of a run that the batch's owner can open


def tallies(batch: Batch) -> list[Tally]:
    """The team's, and then those of its baselines."""
    counts = {
        "passed": Count("pk", filter=Q(stored_result__mark=Mark.PASSED.value)),
        "scored": Count("pk", filter=~stages.UNSCORED),
        "cases": Count("pk"),
    }
    rows = queries.attempts_in(batch).order_by().values_list("measurement").annotate(**counts)
    by_id = {pk: numbers for pk, *numbers in rows}
    baselines = sorted(
        batch.baselines.select_related("version__listing"),
        key=lambda each: each.version.listing.name != queries.BASELINES[0],
    )
    return [Tally(each, *by_id[each.pk]) for each in (batch.measurement, *baselines)]


def table(batch: Batch, teams: Sequence[Tally], cases: Sequence[str]) -> list[tuple[str, list[Cell]]]:
    attempts = queries.attempts_in(batch).filter(case__in=cases).select_related("run")
    cells = {(each.measurement_id, each.case): _cell(each, batch) for each in attempts}
    return [(case, [cells[team.measurement.pk, case] for team in teams]) for case in cases]


def _cell(attempt: Attempt, batch: Batch) -> Cell:
    run, doing = attempt.run, ""
    if run and not run.ended_at:
        doing = "running"
    elif run and not (attempt.needs_a_run or attempt.setback):
        doing = "judging" if attempt.judge_id else "scoring"
    return Cell(attempt.result, doing, attempt.setback, run.pk if run and run.owner_id == batch.owner_id else None)
