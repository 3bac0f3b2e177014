from types import SimpleNamespace

import pytest

from agents_runtime.language import bounds
from agents_runtime.language.bounds import RenderError
from agents_runtime.language.rendering import Expression, Template

VALUES = {"goal": "{{ 7 }} {% raw %}", "plan": {"items": ["a", "é"], "n": 2}, "skipped": None}


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{ goal }}", "{{ 7 }} {% raw %}"),
        ("{{ plan.items }}", '["a", "é"]'),
        ("{{ plan.items | bullets }}", "- a\n- é"),
        ("{% for x in plan.items %}{{ loop.index }}{{ x | upper }}{% endfor %}", "1A2É"),
        ("{% for k, v in plan | items if k == 'n' %}{{ v }}{% endfor %}", "2"),
        ("[{{ skipped }}]", "[]"),
        ("{{ plan.absent | default('none') }}", "none"),
        ("{{ goal[:2] }}", "{{"),
    ],
)
def test_values_are_inserted_once(source, text):
    assert Template(source).render(VALUES) == text


@pytest.mark.parametrize("source", ["plan.n > 1", "{{ plan.n > 1 }}", "not skipped and 'a' in plan.items"])
def test_an_expression_is_the_same_with_or_without_braces(source):
    assert Expression(source).evaluate(VALUES) is True


@pytest.mark.parametrize(
    "source", ["{{ plan.absent }}", "{{ goal.__class__ }}", "{{ plan.keys }}", "{{ plan.n | first }}"]
)
def test_only_data_can_be_reached_and_what_is_missing_is_an_error(source):
    with pytest.raises(RenderError):
        Template(source).render(VALUES)


@pytest.mark.parametrize(
    "source",
    [
        *("{{ goal.upper() }}", "{{ goal * 9 }}", "{{ 9 ** 9 }}", "{{ goal ~ goal }}", "{{ [goal, goal] }}"),
        *("{% set a = 1 %}", "{% include 'x' %}", "{{ goal | center(9) }}", "{{ " + "(" * 5000 + " }}", "x" * 20_001),
    ],
    ids=range(10),
)
def test_what_could_run_code_or_grow_cheaply_is_refused_at_load(source):
    with pytest.raises(ValueError, match=r"allow|list|filter|deeply|longer"):
        Template(source)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("{{ goal | join(goal) }}", "grows past"),
        ("{% for a in goal %}{{ goal }}{% endfor %}", "grows past"),
        (
            "{% for a in goal %}{% for b in goal %}{% for c in goal %}{% endfor %}{% endfor %}{% endfor %}",
            "takes more than",
        ),
    ],
)
def test_size_and_work_are_bounded(source, fault):
    with pytest.raises(RenderError, match=fault):
        Template(source).render({"goal": "x" * 8000})


def test_templates_that_are_filled_in_together_share_their_time(monkeypatch):
    now = [0]
    monkeypatch.setattr(bounds, "time", SimpleNamespace(thread_time=lambda: now[0]))
    with bounds.timed():
        now[0] = 1
        with pytest.raises(bounds.RenderError, match="takes more than"):
            Template("{{ a }}").render({"a": 1})
