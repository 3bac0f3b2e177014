"""The figures that a team's results on a suite add up to. One that cannot be known is None, never zero."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from agents_runtime.evals import statistics
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.suite import Suite


class Point(BaseModel):
    """One case of a series."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    case: str
    passed: bool
    spent_micros: int
    calls: int


class Summary(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    passed: int
    total: int
    pass_rate: float | None
    interval: tuple[float, float]
    spent_micros: int
    cost_per_success_micros: int | None  # failures are paid for too
    calls: int
    tokens_in: int
    tokens_out: int
    seconds: float
    interventions: int
    failures: dict[str, int]  # by reason, the commonest first
    failing_drafts: int
    caught_by_checks: int
    caught_by_review: int
    caught_share: float | None
    estimated_leverage: float | None  # the suite's estimate of a person's cost for the passes, over all that was spent
    groups: dict[str, tuple[int, int]]  # passed, total
    curves: dict[str, list[Point]] = {}  # by series, in the order of its cases
    is_model_judged: bool = False  # a pass is then a judge's win over the case's reference
    judge_spent_micros: int = 0  # in no other figure


def summarise(suite: Suite, results: Sequence[Result]) -> Summary:
    cases = {case.id: case for case in suite.cases}
    passes = [cases[result.case] for result in results if result.passed]
    names = "spent_micros calls tokens_in tokens_out interventions failing_drafts caught_by_checks caught_by_review"
    sums = {name: sum(getattr(result, name) for result in results) for name in names.split()}
    spent, caught = sums["spent_micros"], sums["caught_by_checks"] + sums["caught_by_review"]
    is_effort_stated = all(suite.effort_micros(cases[result.case]) for result in results)
    effort = sum(suite.effort_micros(case) or 0 for case in passes)
    tried, won = Counter(cases[result.case].group for result in results), Counter(case.group for case in passes)
    return Summary(
        passed=len(passes),
        total=len(results),
        pass_rate=len(passes) / len(results) if results else None,
        interval=statistics.interval(len(passes), len(results)),
        cost_per_success_micros=-(-spent // len(passes)) if passes else None,
        seconds=round(sum(result.seconds for result in results), 1),
        failures=dict(Counter(result.failure for result in results if not result.passed).most_common()),
        caught_share=caught / sums["failing_drafts"] if sums["failing_drafts"] else None,
        estimated_leverage=effort / spent if spent and is_effort_stated else None,
        groups={group: (won[group], total) for group, total in tried.items() if group},
        curves=_curves(suite, results),
        is_model_judged=suite.is_model_judged,
        judge_spent_micros=sum(result.judge_spent_micros for result in results),
        **sums,
    )


def _curves(suite: Suite, results: Sequence[Result]) -> dict[str, list[Point]]:
    by_case = {result.case: result for result in results}
    curves: dict[str, list[Point]] = {}
    for case in suite.cases:
        if case.series and (result := by_case.get(case.id)):
            point = Point(case=case.id, passed=result.passed, spent_micros=result.spent_micros, calls=result.calls)
            curves.setdefault(case.series, []).append(point)
    return curves
