"""A team that runs and saves a team written during the run. Replies are scripted."""

import json
from dataclasses import replace
from functools import partial

import pytest

from agents_runtime import teams
from agents_runtime.core import folders
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.tools import Grants, Tool, Toolbox, ToolResult
from agents_runtime.template import drafting, load_team
from tests.support.skills import workshop_script
from tests.support.teams import team
from tests.support.tools import Recording, having

WORKSHOP = teams.built_in("agent-workshop").text
SAVING = Grants(tools=["save_team"])


def around(inner, keys="", more=""):
    steps = f"""
        - {{id: first, text: outer, writes: outer.txt}}
        - {{id: trial, team: "{{{{ written }}}}", {keys}}}
        - {{id: after, role: writer, ask: Go on.}}
    """
    return f"{team(steps, name='outer')}facts: {{written: {json.dumps(inner)}}}\n{more}"


@pytest.fixture(autouse=True)
def _echo(model):
    model.script = lambda request: f"<{request.last.splitlines()[0]}>"


async def test_it_has_its_own_names_and_files_and_survives_every_crash(bench):
    inner = team("""
        - {id: first, role: writer, ask: "{{ goal }} {{ files | length }}", writes: a.txt, plans: "['a.txt']"}
        - {id: asked, role: critic, question: "Which?"}
    """)
    ended = await bench.survives_every_crash(
        around(inner, "goal: inner goal, into: kept"), answering=lambda _: "This one.", attended=True
    )
    assert ended.status == "succeeded"
    assert ended.outputs["trial"]["outputs"] == {"first": "<inner goal 0>", "asked": "This one."}
    assert (ended.outputs["first"], set(bench.files)) == ("outer", {"outer.txt", "kept/a.txt"})


async def test_a_failure_in_a_branch_ends_only_the_inner_team_even_across_crashes(bench):
    inner = team("""
        - id: both
          parallel:
            - {id: bad, text: "{{ goal.missing }}"}
            - {id: good, text: fine, writes: a.txt}
    """)
    ended = await bench.survives_every_crash(around(inner, "into: kept"))
    assert (ended.outputs["trial"]["failed"], ended.outputs["after"]) == ("template_error", "<Go on.>")
    assert (ended.status, set(bench.files)) == ("succeeded", {"outer.txt"})


@pytest.mark.parametrize(
    ("inner", "failed", "problem"),
    [
        (team("- {id: a, role: nobody, ask: Hello}"), "invalid", "team:7: steps[0].role: 'nobody' is not"),
        (team("- {id: a, text: a}") + "#" * 32_000, "invalid", "at most 32,000 characters"),
        (team("- {id: a, text: a}") + "tools: [python]", "invalid", "It needs python"),
        (team("- {id: a, text: a, check: {run: 'false', rounds: 0}}"), "check_failed", "did not pass its check"),
        (team("- {id: a, text: a, plans: \"['b.txt']\"}"), "delivery_faulty", "did not write b.txt"),
    ],
    ids=["role", "size", "tool", "check", "plan"],
)
async def test_its_failure_is_an_output(bench, inner, failed, problem):
    ended = await bench.run(around(inner))
    assert (ended.status, ended.outputs["trial"]["ok"], ended.outputs["trial"]["failed"]) == (
        "succeeded",
        False,
        failed,
    )
    assert problem in ended.outputs["trial"]["problem"]


async def test_a_team_that_runs_itself_is_stopped(bench):
    itself = team('- {id: again, team: "{{ goal }}"}')
    second = (await bench.run(itself, goal=itself)).outputs["again"]["outputs"]["again"]
    assert second["outputs"]["again"]["problem"] == "Teams run inside each other at most 2 deep."


async def test_it_draws_on_the_one_cap(bench):
    inner = team("- {id: all, parallel: [{id: on, repeat: 200, steps: [{id: a, role: writer, ask: More.}]}]}")
    ended = await bench.run(around(inner), cap=2_000)
    assert (ended.stop_reason, "trial" in ended.outputs) == ("cap_reached", False)
    assert 0 < ended.spent_micros <= 2_000


async def test_it_gets_no_tool_or_host_that_the_outer_team_lacks(bench):
    opened = []

    async def run(_):
        return ToolResult("done")

    tools = {name: Tool(name, "", {}, run) for name in ("shared", "other")}
    bench.belongings = Belongings(Toolbox(tools, reach=opened.append))
    inner = team("- {id: a, use: shared}\n- {id: b, use: other}") + "optional_tools: [shared, other]\nhosts: ['*']"
    outer = around(inner, more="tools: [shared]\nhosts: [a.test, b.test]")
    outputs = (await bench.run(outer, grants=Grants(hosts=["a.test"]))).outputs["trial"]["outputs"]
    assert (outputs["a"]["ok"], outputs["b"]["ok"], opened) == (True, False, [("a.test",)])


@pytest.fixture
def drafts(bench):
    bench.belongings = Belongings(Toolbox({tool.name: tool for tool in drafting.local_tools()}))
    return folders.home() / "drafts"


async def test_a_draft_is_saved_once_and_beside_its_namesake(bench, drafts):
    drafts.mkdir()
    (drafts / "trial.yaml").write_text("mine")
    saver = team('- {id: saved, use: save_team, arguments: {template: "{{ goal }}"}}') + "tools: [save_team]"
    goal = "# é🙂\n" + team("- {id: a, text: a}", name='"trial"')
    ended = await bench.survives_every_crash(saver, goal=goal, grants=SAVING)
    assert str(drafts / "trial-2.yaml") in ended.outputs["saved"]["output"]
    assert sorted(path.name for path in drafts.iterdir()) == ["trial-2.yaml", "trial.yaml"]
    assert ((drafts / "trial.yaml").read_text(), load_team(drafts / "trial-2.yaml").name) == ("mine", "trial-2")


async def test_the_workshop_builds_a_reviewed_team_whatever_its_roles_write(bench, drafts, model):
    model.script = partial(workshop_script, title="口号", is_reviewed=True)
    assert (await bench.run(WORKSHOP, grants=SAVING)).status == "succeeded"
    draft = load_team(drafts / "my-team.yaml")
    assert (draft.title, draft.role_titles) == ("口号", ["Namer", "Writer", "Reviewer"])
    assert any("Your job: Name it: {{ not a template }}" in request.last for request in model.requests)
    assert "Kettlewren: boil in tune" in bench.files["README.md"]


async def test_the_workshop_revises_a_team_that_fails_and_never_saves_it(bench, drafts, model):
    model.script = lambda request: (
        "" if "Work so far" in request.last[:99] else workshop_script(request, writes="python")
    )
    assert (await bench.run(WORKSHOP, grants=SAVING)).status == "failed"
    assert sum("In its trial: Writer gave no usable reply" in request.last for request in model.requests) == 4
    assert "It failed its trial" in bench.files["not-saved.md"]
    assert not drafts.exists()


async def test_it_cannot_turn_any_host_into_a_host_by_name(bench):
    opened = []
    bench.belongings = Belongings(replace(having(Recording("get")).tools, reach=opened.append))
    inner = team("- {id: a, use: get}") + "tools: [get]\nhosts: [bank.test]"
    await bench.run(around(inner, more="tools: [get]\nhosts: ['*']"), grants=Grants(hosts=["*", "other.test"]))
    assert opened == [("*",)]


async def test_one_that_gives_up_leaves_no_question_open_and_the_run_goes_on(bench):
    inner = team("""
        - id: both
          parallel:
            - {id: asks, role: writer, question: "Which?"}
            - {id: late, steps: [{id: first, role: writer, ask: a}, {id: quits, value: "0|or_refuse('No.')"}]}
    """)
    ended = await bench.converse(around(inner), lambda _: "This.", attended=True)
    assert (ended.status, ended.outputs["trial"]["failed"]) == ("succeeded", "gave_up")
    assert len(bench.events("question.asked")) == len(bench.events("question.answered")) == 1
