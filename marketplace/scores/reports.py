"""A score beside its baselines."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.statistics import Difference
from agents_runtime.evals.summary import Summary
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import Measurement
from marketplace.scores import queries

MAX_KEPT = 1_000  # a score never changes, and adding one up reads each of its cases


@dataclass(frozen=True)
class Column:
    score: Measurement
    summary: Summary
    lead: Difference | None = None  # of the reported score over this baseline


@dataclass(frozen=True)
class Report:
    score: Measurement
    summary: Summary
    baselines: list[Column]
    unmeasured: list[str]  # the baselines that have no score under these conditions

    @property
    def columns(self) -> list[Column]:
        return [Column(self.score, self.summary), *self.baselines]


@dataclass(frozen=True)
class Outcome:
    result: Result
    run_id: UUID | None  # None once it has been erased


def of(score: Measurement) -> Report:
    found = {each.version.listing.slug: each for each in measurements.baselines_of(score)}
    others = [name for name in measurements.BASELINES if name != score.version.listing.slug]
    baselines = [
        Column(each, _summary(each.pk), difference(score.pk, each.pk)) for name in others if (each := found.get(name))
    ]
    return Report(score, _summary(score.pk), baselines, unmeasured=[name for name in others if name not in found])


def outcomes(score: Measurement, cases: Sequence[str]) -> list[Outcome]:
    """In the order of the suite."""
    runs = dict(queries.replayable(score).filter(case__in=cases).values_list("case", "run"))
    attempts = score.attempts.filter(case__in=cases)
    return [Outcome(result, runs.get(each.case)) for each in attempts if (result := each.result)]


@functools.lru_cache(maxsize=MAX_KEPT)
def difference(score_id: int, other_id: int) -> Difference:
    return Difference.between(*(measurements.results(measurements.scores().get(pk=pk)) for pk in (score_id, other_id)))


@functools.lru_cache(maxsize=MAX_KEPT)
def _summary(score_id: int) -> Summary:
    return measurements.summary(measurements.scores().get(pk=score_id))
