from typing import Any

from django import template

from agents_runtime.evals import figures
from agents_runtime.evals.summary import Point
from marketplace.catalog.models import Version
from marketplace.measurements import queries as measurements
from marketplace.scores import comparisons, queries, reports
from marketplace.web import plots

SHOWN_IN_FULL = 2

register = template.Library()
register.filter("place", plots.percent)
register.filter("compared_with_earlier", comparisons.of_version)
register.simple_tag(comparisons.between, name="compare_versions")


@register.inclusion_tag("scores/of_version.html", takes_context=True)
def scores_of(context: template.Context, version: Version) -> dict[str, Any]:
    user = context["user"] if context["user"].is_authenticated else None
    scores = queries.of_version(user, version)
    return {
        "version": version,
        "reports": [reports.of(each) for each in scores[:SHOWN_IN_FULL]],
        "others": scores[SHOWN_IN_FULL:],
        "may_measure": not version.withdrawn_at and measurements.may_measure(user, version.listing),
    }


@register.filter
def rate(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def lead_in_words(baseline: reports.Column) -> str:
    assert baseline.lead
    return figures.of_difference(baseline.lead, is_model_judged=baseline.summary.is_model_judged)


@register.filter
def figure_rows(report: reports.Report) -> list[tuple[str, list[str]]]:
    """Each figure that any of the teams has, after the one that it follows there."""
    columns = [figures.of(each.summary) for each in report.columns]
    names: list[str] = []
    for column in columns:
        at = 0
        for name in column:
            if name not in names:
                names.insert(at, name)
            at = names.index(name) + 1
    return [(name, [column.get(name, figures.UNKNOWN) for column in columns]) for name in names]


@register.filter
def dearest_micros(points: list[Point]) -> int:
    return max(point.spent_micros for point in points)
