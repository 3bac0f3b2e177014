"""A summary in words, the same at a terminal and on a page."""

from agents_runtime.core.money import format_usd
from agents_runtime.evals.statistics import Difference
from agents_runtime.evals.summary import Point, Summary

UNKNOWN = "-"
MODEL_JUDGED = "model-judged"

# All others rest on the marks.
_METERED = {"Cost", "Cost of judging", "Calls", "Tokens in / out", "Seconds", "Asked for a person"}


def of(summary: Summary) -> dict[str, str]:
    """By name. A figure that cannot be known is left out."""
    if summary.pass_rate is None:
        return {}
    caught, failing = summary.caught_by_checks + summary.caught_by_review, summary.failing_drafts
    each, leverage = summary.cost_per_success_micros, summary.estimated_leverage
    figures = {
        "Passed": f"{summary.passed} of {summary.total} ({summary.pass_rate:.0%})",
        "95% interval": "{:.0%} to {:.0%}".format(*summary.interval),
        **{f"Passed: {group}": f"{passed} of {total}" for group, (passed, total) in summary.groups.items()},
        "Cost": format_usd(summary.spent_micros),
        "Cost per success": "" if each is None else format_usd(each),
        "Cost of judging": format_usd(summary.judge_spent_micros) if summary.is_model_judged else "",
        "Calls": f"{summary.calls:,}",
        "Tokens in / out": f"{summary.tokens_in:,} / {summary.tokens_out:,}",
        "Seconds": f"{summary.seconds:,.0f}",
        "Asked for a person": f"{summary.interventions:,}",
        "Failing drafts caught": f"{caught} of {failing} ({summary.caught_share:.0%})" if failing else "",
        "Caught by checks / review": f"{summary.caught_by_checks} / {summary.caught_by_review}" if failing else "",
        "Leverage (an estimate)": "" if leverage is None else f"{leverage:,.{0 if leverage >= 10 else 1}f} times",
        **{f"Failed: {reason.replace('_', ' ')}": str(count) for reason, count in summary.failures.items()},
    }
    return {name: text if name in _METERED else labelled(text, summary) for name, text in figures.items() if text}


def labelled(figure: str, summary: Summary) -> str:
    """For any figure that rests on the marks."""
    return f"{figure}, {MODEL_JUDGED}" if summary.is_model_judged else figure


def of_curves(summary: Summary) -> dict[str, dict[str, str]]:
    """By series, then by case in order. A team that learns passes later cases, or pays less for them."""
    return {
        series: {point.case: labelled(_of_point(point), summary) for point in points}
        for series, points in summary.curves.items()
    }


def _of_point(point: Point) -> str:
    calls = f"{point.calls:,} {'call' if point.calls == 1 else 'calls'}"
    return f"{'passed' if point.passed else 'failed'}, {format_usd(point.spent_micros)}, {calls}"


def of_difference(difference: Difference, *, is_model_judged: bool = False) -> str:
    chance = "More than chance explains" if difference.is_beyond_chance else "Chance could explain that"
    p_value = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.3f}"
    label = f", {MODEL_JUDGED}" if is_model_judged else ""
    return f"{difference.gained} gained and {difference.lost} lost{label}. {chance} ({p_value})."
