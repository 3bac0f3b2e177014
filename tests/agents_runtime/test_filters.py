"""Filters that make charts and data sets."""

import pytest

from agents_runtime.language.bounds import RenderError
from agents_runtime.language.rendering import Template


def filled(source, **values):
    return Template(f"{{{{ {source} }}}}").render(values)


def test_a_bar_chart_starts_at_zero_and_keeps_items_of_one_label_apart():
    rows = [{"k": 'a"]\nb', "n": 2}, {"k": "c", "n": "0.00001"}, {"k": "c", "n": 1e9}]
    assert filled("rows | bar_chart('k', 'n', 'Sums')", rows=rows).splitlines()[1:-1] == [
        "xychart-beta horizontal",
        '  title "Sums"',
        '  x-axis ["a\uff02\uff3d b", "c", "c\u2060"]',
        '  y-axis "n" 0 --> 1000000000',
        "  bar [2, 0.00001, 1000000000]",
    ]


def test_a_long_line_still_shows_where_it_began_and_ended():
    line = filled("rows | line_chart('n', 'n')", rows=[{"n": n} for n in range(-1, 200)]).splitlines()[-2]
    assert (line[:11], line[-5:], line.count(",")) == ("  line [-1,", " 199]", 24)
    assert filled("rows | line_chart('n', 'n')", rows=[]) == ""


@pytest.mark.parametrize("value", ["many", None, "nan", 10**400, [1]], ids=range(5))
def test_a_chart_names_a_value_that_is_no_number(value):
    with pytest.raises(RenderError, match="not a number that a chart can show"):
        filled("rows | bar_chart('n', 'n')", rows=[{"n": value}])
