"""Typed inputs: what a team file may declare, what a buyer may give, and what templates then see."""

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.template import parse_team
from agents_runtime.template.inputs import chosen, preset, still_valid

HEAD = "format: 1\nname: t\nroles: {a: {instructions: Work.}}\n"
TYPED = f"""{HEAD}inputs:
  topic: {{type: text, max_length: 10}}
  count: {{type: integer, min: 1, max: 5, default: 2}}
  heat: {{type: number, min: 0, default: 0.50}}
  loud: {{type: boolean, default: no}}
  tone: {{choices: {{warm: Kind., dry: Short.}}, default: dry}}
  notes: {{type: file, default: ""}}
steps:
  - {{id: seen, text: "{{{{ topic }}}} {{{{ count > 2 }}}} {{{{ heat }}}} {{{{ 'LOUD' if loud else 'soft' }}}}"}}
  - {{id: passes, repeat: count, steps: [{{id: one, value: turn.number}}]}}
"""
OFFERED = parse_team(TYPED).inputs


async def test_templates_get_typed_values_and_the_journal_keeps_text(bench):
    ended = await bench.run(TYPED, inputs={"topic": " tea ", "count": "3.0", "loud": "No"})
    assert ended.outputs == {"seen": "tea true 0.5 soft", "passes": [1, 2, 3]}
    stored = {"topic": "tea", "count": "3", "heat": "0.5", "loud": "false", "tone": "dry", "notes": ""}
    assert (await bench.journal.load())[0].event.inputs == stored


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"topic": " "}, "topic is required. Give text of up to 10 characters."),
        ({"topic": "x" * 11}, "topic has 11 characters"),
        ({"topic": "a\x00"}, "holds a NUL"),
        ({"topic": "\ud800"}, "not UTF-8"),
        ({"count": "6"}, "count must be a whole number from 1 to 5, not '6'."),
        ({"count": "1.5"}, "whole number"),
        ({"count": ""}, "whole number"),
        ({"count": "9" * 5_000}, "whole number"),
        ({"heat": "-1"}, "heat must be a number of at least 0"),
        ({"heat": "nan"}, "must be a number"),
        ({"heat": "1e999"}, "must be a number"),
        ({"heat": "1,5"}, "must be a number"),
        ({"loud": "maybe"}, "loud must be yes or no"),
        ({"tone": "worm"}, "Did you mean 'warm'"),
        ({"cuont": "1"}, "Did you mean 'count'"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_by_name(given, cause):
    with pytest.raises(BadInput) as refusal:
        chosen(OFFERED, {"topic": "tea"} | given)
    assert cause in str(refusal.value)


def test_a_preset_may_leave_out_a_required_input_but_holds_no_file():
    with pytest.raises(BadInput, match="topic is required"):
        chosen(OFFERED, {"count": "04"})
    assert preset(OFFERED, {"count": "04"}) == {"count": "4"}
    with pytest.raises(BadInput, match="notes is a file"):
        preset(OFFERED, {"notes": "a.txt"})
    assert still_valid(OFFERED, {"count": "9", "loud": "yes", "gone": "x", "notes": "a.txt"}) == {"loud": "true"}


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ("{title: X}", "needs `choices`, or a `type`"),
        ("{type: string}", "must be 'choice', 'text'"),
        ("{type: text, min: 1}", "`min`, which is only for the type number or integer"),
        ("{type: text, choices: {a: A}}", "`choices`, which is only for"),
        ("{type: integer, min: 0.5}", "must be whole numbers"),
        ("{type: number, min: 2, max: 1}", "`min` above its `max`"),
        ("{type: number, max: .inf}", "x.max"),
        ("{type: integer, max: 3, default: 4}", "does not fit: it must be a whole number of at most 3"),
        ("{type: boolean, default: ''}", "must be yes or no"),
        ("{type: file, default: a.txt}", "its only default"),
        ("{type: file, extensions: ['*']}", "such as csv"),
    ],
)
def test_a_declaration_that_contradicts_itself_is_refused_with_its_line(declared, cause):
    with pytest.raises(BadInput) as refusal:
        parse_team(f"{HEAD}inputs:\n  x: {declared}\nsteps: [{{id: s, text: x}}]")
    assert cause in str(refusal.value)
    assert "template:5: inputs.x" in str(refusal.value)
