"""The parts of the format that a long process needs: dependencies, loops, edits and scores."""

import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_runtime.engine import history
from agents_runtime.language.document import InvalidDocument
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.steps.dependencies import schedule
from agents_runtime.template import parse_team
from tests.support.teams import team

TASKS = team("""
    - {id: tasks, role: writer, ask: plan, returns: {type: array}, plans: "tasks | pluck('file')"}
    - id: each
      for_each: tasks
      name: item.file
      needs: item.needs
      at_once: 8
      steps: [{id: code, role: writer, ask: "{{ item.file }} sees {{ files | join('+') }}", writes: "{{ item.file }}"}]
""")


def planning(*tasks):
    plan = json.dumps([{"file": file, "needs": needs.split()} for file, needs in tasks])
    return lambda request: plan if request.last.startswith("plan") else request.last.partition("\n")[0]


async def test_an_item_sees_the_files_of_what_it_needs_and_no_others(bench, model):
    model.script = planning(("c", "b json"), ("b", "a"), ("a", ""), ("d", "d"))
    await bench.run(TASKS)
    assert bench.files == {"a": "a sees", "b": "b sees a", "c": "c sees a+b", "d": "d sees"}
    assert bench.events("files.planned")[0].paths == ["c", "b", "a", "d"]


async def test_independent_items_are_all_under_way_at_once(bench, model):
    script, together = planning(*((name, "") for name in "abcdefgh")), threading.Barrier(8, timeout=60)
    model.script = lambda request: (request.last.startswith("plan") or together.wait(), script(request))[1]
    assert len((await bench.run(TASKS)).files) == 8


async def test_a_circle_is_cut_and_two_tasks_for_one_file_go_in_turn(bench, model):
    model.script = planning(("a", "b"), ("b", "a"), ("c", ""), ("c", ""))
    await bench.run(TASKS)
    assert bench.files == {"a": "a sees b", "b": "b sees", "c": "c sees c"}
    assert "b does not wait for a" in bench.events("notice")[0].text


NAMES = st.sampled_from("abcdef")


@given(st.lists(st.tuples(NAMES, st.lists(NAMES, max_size=4)), max_size=8))
def test_any_plan_can_be_carried_out_and_meets_every_need_that_was_not_dropped(items):
    names = [name for name, _ in items]
    plan = schedule(names, [needs for _, needs in items])
    for at, index in enumerate(plan.order):
        assert plan.after[index] <= set(plan.order[:at])
        name, needs = items[index]
        for need in set(needs) & set(names) - {name}:
            assert need in {names[other] for other in plan.after[index]} or (name, need) in plan.circles


@pytest.mark.parametrize(("replies", "outputs"), [("a done c", ["a", "done"]), ("a b c d", ["a", "b", "c"])])
async def test_repeat_ends_at_its_condition_or_its_limit(bench, model, replies, outputs):
    model.replies(*replies.split())
    steps = '[{id: say, role: writer, ask: "{{ turn.number }} after {{ turn.previous }}"}]'
    ended = await bench.run(team(f'- {{id: turns, repeat: 3, until: say == "done", steps: {steps}}}'))
    assert (ended.outputs["turns"], model.requests[1].last) == (outputs, "2 after a")


async def test_a_repair_builds_on_the_best_version_and_that_one_is_delivered(bench, model):
    model.replies("5", "2", "7", "3")
    await bench.run(
        team("""
        - id: first
          role: writer
          ask: begin
          writes: n.txt
          check: {run: 'echo "score: $(cat n.txt)"; false', rounds: 3, keep: best, otherwise: continue}
          repair: [{id: fix, role: writer, ask: "{{ files['n.txt'] }} {{ feedback[-1] }}", writes: n.txt}]
        """)
    )
    assert [request.last[:3] for request in model.requests[1:]] == ["5 5", "5 5", "7 7"]
    assert bench.files == {"n.txt": "7"}
    assert history.latest_files(bench.journal.entries) == bench.ended.files


async def test_an_ask_knows_which_try_it_is(bench, model):
    model.replies("a", "b", "c")
    check = "check: {run: grep c f}"
    await bench.run(team(f"- {{id: a, role: writer, ask: '{{{{ try_number }}}}', writes: f, retry: afresh, {check}}}"))
    assert [request.last[0] for request in model.requests] == ["1", "2", "3"]


async def test_an_advisory_review_is_skipped_for_unchecked_work_or_an_unusable_reviewer(bench, model):
    model.replies(*["no verdict"] * 3)
    review = "review: {by: critic, otherwise: continue, only_if_checked: true}"
    unchecked = "check: {run: 'false', rounds: 0, otherwise: continue}"
    ended = await bench.run(team(f"- {{id: a, text: x, {unchecked}, {review}}}\n- {{id: b, text: x, {review}}}"))
    assert (ended.status, {call.step for call in bench.events("call.reserved")}) == ("succeeded", {"b"})


def test_interfaces_stop_at_their_limit_and_a_taken_name_is_numbered():
    files = {f"m{number}.test.js": "function f() {}\n" * 2_000 for number in range(400)}
    assert len(Template("{{ files | interfaces(files, 5000) }}").render({"files": files})) < 10_000
    assert Expression("'m1.test.js' | unused_in(files)").evaluate({"files": files}) == "m1_2.test.js"


async def test_a_step_that_may_be_skipped_leaves_the_file_as_it_was(bench, model):
    model.replies("def f():\n    return 1\n", *["print(2)"] * 3)
    ended = await bench.run(
        team("""
        - {id: one, role: writer, ask: write, edits: a.py}
        - {id: two, role: writer, ask: change, edits: a.py, if_unusable: skip}
        """)
    )
    assert (ended.outputs["two"], bench.files) == (None, {"a.py": "def f():\n    return 1\n"})
    assert "would drop f" in model.requests[-1].last


async def test_facts_and_inputs_are_values_and_a_team_may_still_call_a_step_project(bench):
    head = "inputs: {size: {choices: {s: Small., l: Large.}, default: l}}\nfacts: {cups: {s: 1, l: 3}}\n"
    ended = await bench.run(head + team("- {id: project, value: 'cups[size]'}\n- {id: b, text: '{{ project }} cups'}"))
    assert ended.outputs["b"] == "3 cups"


@pytest.mark.parametrize(
    ("head", "step", "said"),
    [
        ("", "{id: a, role: writer, ask: x, edits: a.py, writes: a.py}", "cannot go with"),
        ("", "{id: a, role: writer, ask: x, function: f}", "needs `edits`"),
        ("", "{id: a, for_each: files, needs: item, steps: [{id: b, text: x}]}", "both `name` and `needs`"),
        ("", "{id: a, repeat: 2, until: c, steps: [{id: b, text: x}]}", "uses 'c'"),
        ("inputs: {size: {choices: {s: S}, default: m}}\n", "{id: a, text: x}", "not one of its choices"),
        ("facts: {goal: x}\n", "{id: a, text: x}", "meaning of its own"),
        ("facts: {a: x}\n", "{id: a, text: x}", "already in use"),
    ],
)
def test_a_misused_key_is_refused_with_the_remedy(head, step, said):
    with pytest.raises(InvalidDocument, match=said):
        parse_team(head + team(f"- {step}"))


def test_only_examples_that_the_buyer_wrote_count_as_quoted():
    examples = [{"run": "go 'a b'", "prints": "1.5"}, {"run": "go 'a b'", "prints": "15"}, {"run": "g", "prints": "5"}]
    values = {"examples": examples, "goal": '`go  "a b"` prints 1.5'}
    assert Expression("examples | quoted_from(goal)").evaluate(values) == examples[:1]


@given(st.text(max_size=30))
def test_no_label_can_add_a_line_to_a_diagram_or_close_a_quote(label):
    values = {"all": [{"name": label, "x": 99, "y": -1, "sender": label, "receiver": "b", "message": label}]}
    for diagram, lines, quotes in (
        ("quadrant_chart('x', 'y')", 6, 10),
        ("class_diagram", 4, 2),
        ("sequence_diagram", 6, 0),
    ):
        drawn = Template(f"{{{{ all | {diagram} }}}}").render(values)
        assert (len(drawn.splitlines()) + (label == "b" and not quotes), drawn.count('"')) == (lines, quotes)
        assert drawn.count("`") == 6
