"""A dry run walks through a team for free, and says what it only pretended to do."""

import pytest

from agents_runtime import teams
from agents_runtime.core.errors import BadInput
from agents_runtime.engine.dry_run import clock, dry_run
from agents_runtime.engine.dry_run.model import MAX_CALLS
from agents_runtime.engine.dry_run.placeholders import fitting
from agents_runtime.language import schemas
from agents_runtime.template import parse_team


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """So that a slow machine meets the same limits as a fast one."""
    monkeypatch.setattr(clock, "MAX_CPU_S", 600)
    monkeypatch.setattr(clock, "MAX_WALL_S", 600)


def walked(*steps, head="", inputs=None):
    listed = "".join(f"\n  - {step}" for step in steps)
    team = parse_team(f"format: 1\nname: t\nroles: {{a: {{instructions: Work., title: Ann}}}}\n{head}\nsteps:{listed}")
    return dry_run(team, "Make tea", inputs or {})


@pytest.mark.parametrize("name", teams.names())
def test_it_gets_through_a_built_in_team(name):
    report = dry_run(teams.built_in(name), "Make tea", {})
    assert (report.outcome, report.detail) == ("completed", "")
    assert report.calls or any("rules were not run" in each.text for each in report.not_done)


def test_it_shows_each_prompt_and_reply_and_the_files():
    report = walked(
        '{id: plan, role: a, ask: "Plan {{ goal }} for {{ cups }}", returns: {properties: {file: {type: string}}}}',
        '{id: make, role: a, ask: "Use {{ files[notes] }}", writes: "{{ plan.file }}", review: {by: a}}',
        head="inputs: {cups: {type: integer, min: 3}, notes: {type: file, extensions: [md]}}",
    )
    plan, make, review = report.calls
    assert (plan.step, plan.role, plan.reply) == ("plan", "Ann", '{"file": "placeholder_file"}')
    assert plan.prompt.startswith("Work.\n\nPlan Make tea for 3")
    assert "the content of a file" in make.prompt
    assert (review.step, report.files) == ("make", {"placeholder_file": "[Placeholder 2: what Ann would write.]"})
    assert report.inputs == {"cups": "3", "notes": "inputs/notes/placeholder.md"}


def test_nothing_is_run_sent_saved_or_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTSTORE_HOME", str(tmp_path))
    report = walked(
        '{id: code, text: x, writes: a.txt, check: {run: "exit 1"}}',
        '{id: save, use: save_team, arguments: {template: "not a team"}}',
        "{id: agree, role: a, question: Go on, kind: approve}",
        "{id: pick, role: a, question: Which, kind: choose, options: [green, black]}",
        '{id: work, act: {role: a, task: "{{ save.ok }} {{ agree.approved }} {{ pick }}", tools: [write_file, fetch]}}',
        head="tools: [save_team, write_file, fetch]\noptional_tools: [fetchh]\nmemory: {}",
    )
    assert (report.outcome, list(tmp_path.iterdir())) == ("completed", [])
    assert "true true green" in report.calls[0].prompt
    assert [(each.kind, each.step) for each in report.not_done] == [
        *[("tool", ""), ("memory", ""), ("sandbox", "code"), ("tool", "save")],
        *[("person", "agree"), ("person", "pick"), ("tool", "work")],
    ]
    assert "Did you mean 'fetch'" in report.not_done[0].text
    assert set(report.files) == {"a.txt", "placeholder_path"}


@pytest.mark.parametrize(
    ("path", "text", "more"),
    [
        ("a.py", "def brew():\\n    return 1\\n", ""),
        ("a.py", "def brew():\\n    return 1\\n", ", function: brew"),
        ("a.js", "function brew() { return 1; }\\n", ""),
        ("a.md", "A long line of text. " * 20, ""),
    ],
)
def test_it_edits_a_file_in_the_way_that_was_asked_for(path, text, more):
    report = walked(f'{{id: old, text: "{text}", writes: {path}}}', f"{{id: e, role: a, ask: x, edits: {path}{more}}}")
    assert (report.outcome, len(report.calls)) == ("completed", 1)
    assert "placeholder" in report.files[path].lower()


@pytest.mark.parametrize(
    ("step", "outcome", "step_id", "cause"),
    [
        ('{id: b, steps: [{id: c, text: "{{ first.nme }}"}]}', "fault", "c", "there is no 'nme'"),
        (
            "{id: b, parallel: [{id: c, text: x, writes: f}, {id: d, text: y, writes: f}]}",
            "fault",
            "b",
            "Two of them wrote f",
        ),
        ("{id: b, role: a, ask: x, returns: {not: {}}}", "cut_short", "b", "no usable reply"),
        ("{id: b, value: \"false | or_refuse('No tea.')\"}", "cut_short", "b", "No tea."),
        ("{id: b, text: x, plans: \"['tea.md']\"}", "cut_short", "b", "did not write tea.md"),
    ],
)
def test_it_names_the_step_and_the_cause_of_an_ending(step, outcome, step_id, cause):
    report = walked("{id: first, role: a, ask: x, returns: {required: [name]}}", step)
    assert (report.outcome, report.step_id) == (outcome, step_id)
    assert cause in report.detail


def test_only_a_step_that_needs_a_games_result_is_excused():
    game = "{id: game, play: {rules: goal, players: [a]}}"
    report = walked(game, '{id: won, text: "{{ game.result.winner }}"}', '{id: typo, text: "{{ goal.nme }}"}')
    assert (report.outcome, report.step_id) == ("fault", "typo")
    assert [each.step for each in report.not_done if each.kind == "step"] == ["won"]


def test_it_is_bounded_in_calls_and_events():
    talk = walked("{id: talk, chat: {members: [a], topic: x, max_turns: 1000, history: {tokens: 100}}}")
    assert (talk.outcome, len(talk.calls)) == ("cut_short", MAX_CALLS)
    loops = "{id: b, repeat: 200, steps: [{id: c, as: u, repeat: 200, steps: [{id: d, text: x}]}]}"
    assert "3,000 events" in walked(loops).detail


@pytest.mark.parametrize("limit", ["MAX_CPU_S", "MAX_WALL_S"])
@pytest.mark.parametrize("step", ["{id: b, text: x}", "{id: b, when: 'false', text: x}"])
def test_it_is_bounded_in_time(monkeypatch, limit, step):
    monkeypatch.setattr(clock, limit, -1)
    assert walked(step).detail.endswith("ran out of time.")


def test_it_refuses_an_input_that_a_launch_would():
    with pytest.raises(BadInput, match="n must be a whole number"):
        walked("{id: b, text: x}", head="inputs: {n: {type: integer}}", inputs={"n": "many"})


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "minLength": 40, "maxLength": 41},
        {"type": "string", "pattern": r"^[a-z][\w-]*\.(py|js)$"},
        {"type": "string", "pattern": r"^#[0-9A-F]{6}$"},
        {"type": "string", "pattern": r"^\d{4}-\d\d [^\sx]+$", "maxLength": 10},
        {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5},
        {"type": "integer", "maximum": -2.5},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "array", "minItems": 4, "uniqueItems": True, "items": {"type": "string", "maxLength": 5}},
        {"type": "array", "uniqueItems": True, "items": {"enum": ["only"]}},
        {"type": "array", "prefixItems": [{"type": "integer"}, {"const": "x"}], "items": False},
        {"type": ["null", "object"], "required": ["n"], "additionalProperties": {"type": "integer"}},
        {"allOf": [{"properties": {"a": {"type": "boolean"}}}, {"required": ["a", "b"]}]},
        {"oneOf": [{"type": "integer"}, {"type": "string"}]},
    ],
)
def test_a_placeholder_fits_its_schema(schema):
    assert [schemas.faults(fitting(schema, turn=turn), schema) for turn in range(3)] == [[], [], []]


def test_a_schema_cannot_make_a_placeholder_large():
    words = {"type": "array", "minItems": 10**9, "items": {"type": "string", "minLength": 10**9}}
    assert len(str(fitting({"type": "array", "minItems": 10**9, "items": words}))) < 500_000
