"""Filters that make charts and data sets."""

import pytest

from agents_runtime.language.bounds import RenderError
from agents_runtime.language.rendering import Expression, Template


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


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("[1, 2] | named('a') | product('x' | named('b'))", [{"a": 1, "b": "x"}, {"a": 2, "b": "x"}]),
        ("['x', 'y', 'y'] | named('a') | count_by('a')", [{"a": "y", "count": 2}, {"a": "x", "count": 1}]),
        ("nested | flatten | unique | take('2')", [1, "ab"]),
        ("nested | json_lines", '[1, 1]\nnull\n"ab"\n[3]\n'),
        ("['a.PDF', 'b.txt'] | ending_with('.pdf')", ["a.PDF"]),
        ("'<a b=\"&\">' | escape", "&lt;a b=&quot;&amp;&quot;&gt;"),
        ("'One two three. Four five.' | within_words(5)", "One two three. Four five."),
        ("'One two three. Four five.' | within_words(4)", "One two three."),
        ("'No. Two three four five.' | within_words(4)", "No. Two three four\u2026"),
        ("'记录每天开支' | within_words(2)", "记录\u2026"),
        ("'One two three.\n\nFour. Five six.' | pieces(8)", ["One two three.", "Four. Five six."]),
        ("'记录每天开' | pieces(2)", ["记录", "每天", "开"]),
    ],
)
def test_lists_and_passages(source, value):
    assert Expression(source).evaluate({"nested": [[1, 1], None, "ab", [3]]}) == value


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("many | product(many)", "more than 10,000 items"),
        ("many | take(-1)", "not a whole number"),
        ("many | product([1])", "not a mapping"),
    ],
)
def test_a_list_is_bounded_and_a_wrong_argument_is_named(source, fault):
    with pytest.raises(RenderError, match=fault):
        filled(source, many=[{"a": 1}] * 101)
