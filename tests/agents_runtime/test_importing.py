"""Imported teams are run, since what they do is what must have been kept."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents_runtime.core.outcome import Status
from agents_runtime.importers import import_team, sources
from agents_runtime.importers.quoting import literal
from agents_runtime.language.rendering import Template
from agents_runtime.template import parse_team
from tests.support.importing import assistant, component, crew, edge, imported, sample, uploads, workflow
from tests.support.teams import THREE_FILES, schema_of, verdict
from tests.support.tools import move

SHARED = Path(os.environ.get("SHARED_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
PUBLIC_TEAMS = sorted([*SHARED.glob("crewai/*/"), *SHARED.glob("autogen/*.json")])


def speakers(model):
    return [request.body["messages"][0]["content"].removeprefix("You are ").rstrip(".") for request in model.requests]


@pytest.mark.skipif(not PUBLIC_TEAMS, reason="no public teams in ../shared/data or $SHARED_DATA")
@pytest.mark.parametrize("path", PUBLIC_TEAMS, ids=lambda path: path.name)
async def test_a_public_team_imports_and_runs(bench, model, path):
    model.script = lambda request: f"Reply {len(model.requests)}."
    ended = await bench.run(import_team(sources.from_path(path)).template, goal="a walking holiday")
    assert ended.status is Status.SUCCEEDED
    assert "Reply" in bench.files["result.md"]
    assert "a walking holiday" in model.requests[0].text


async def test_a_crew_gets_its_goal_inputs_context_and_file(bench, model):
    result = sample("crew")
    model.replies("Flour and water.", "Good bread.")
    await bench.run(result.template, goal="rye", inputs={"town": "Ghent"})
    baking, tasting = (request.text for request in model.requests)
    assert all(part in baking for part in ("You are Baker of rye.", "Bake for Ghent", "Bake rye, and then more rye."))
    assert all(part in tasting for part in ("You are 品尝员.\n3.10\nYour goal: no", "Flour and water."))
    assert bench.files == {"notes/verdict.md": "Good bread."}
    assert "The task baking_task names no agent, so it goes to the likeliest: baker." in result.notes
    assert parse_team(result.template).role_titles == ["Baker", "品尝员"]
    assert result.notes[-1] == "Left out: llm (agents.yaml:6)."


@pytest.mark.parametrize("context", ["None", "null", "[]"])
async def test_an_empty_context_is_no_context(bench, model, context):
    model.replies("First answer.", "Second answer.")
    await bench.run(imported(crew(f"a: {{description: One}}\nb: {{description: Two, context: {context}}}")).template)
    assert "First answer." not in model.requests[1].text
    assert "a goal" in model.requests[1].text


async def test_a_json_crew_keeps_async_tasks_guardrails_and_feedback(bench, model):
    result = sample("json_crew")
    team = parse_team(result.template)
    assert [step.id for step in team.steps[0].parallel] == ["food", "walks"]
    assert (team.example.goal, team.optional_tools, team.tools) == ("Ghent", ("web_search",), ())
    for left_out in ("the tool custom:maps", "memory (crew.jsonc:21)", "python (crew.jsonc:15)"):
        assert f"Left out: {left_out}." in result.notes

    def script(request):
        replies = {"Feedback on it:\nShorter": "Short.", "Write the guide": "Long.", "walks for 2 days": "Canals."}
        return (
            verdict("approve")
            if schema_of(request)
            else next((v for k, v in replies.items() if k in request.text), "Waffles.")
        )

    model.script = script
    await bench.converse(result.template, lambda _: "Shorter", attended=True)
    *_, guide, check, _ = (request.text for request in model.requests)
    assert ("Waffles." in guide, "Canals." in guide, "- No prices." in check) == (True, False, True)
    assert any("See https://example.com/*" in request.text for request in model.requests)
    assert bench.files == {"guide.md": "Short."}


async def test_a_hierarchical_crew_has_a_manager_who_delegates(bench, model):
    tasks = [{"description": "Write a guide."}]
    root = {"agents": ["scout", "editor"], "process": "hierarchical", "tasks": tasks}
    template = imported({**uploads("json_crew"), "crew.jsonc": root}).template
    work = parse_team(template).steps[0].steps[1].act
    assert (work.role, list(work.to)) == ("manager", ["scout", "editor"])
    model.replies(move("editor", task="Trim it."), "Trimmed.", move("finish", answer="It is trimmed."), "A guide.")
    await bench.run(template)
    _, editing, deciding, answering = (request.text for request in model.requests)
    assert ("Trim it." in editing, "Trimmed." in deciding, "It is trimmed." in answering) == (True, True, True)
    assert bench.files == {"result.md": "A guide.\n"}


@given(st.text(alphabet="{}%#\"'\\ \nab-", min_size=1).map(lambda text: f"<{text}"))
@settings(max_examples=100, deadline=None)
def test_any_text_stays_text_before_a_value(text):
    assert Template(literal(text) + "{{ goal }}").render({"goal": ">"}) == f"{text}>"


async def test_template_syntax_and_variables_in_a_source_stay_text(bench, model, monkeypatch):
    monkeypatch.setenv("TOWN", "Ghent")
    text = '{{ files }} {% if x %} {# note #} {"a": {"b": 1}} ${TOWN} {% endraw %}'
    model.replies("Done.")
    await bench.run(imported(crew({"a": {"description": text + " {{subject}} ${subject}"}})).template, goal="9")
    assert f"{text} 9 $9" in model.requests[0].last


def test_names_in_any_script_keep_their_titles_and_get_ids_of_their_own():
    names = ["QA Lead", "qa-lead", "架构师", "3", "?"]
    agents = {name: {"role": name} for name in names}
    tasks = {name: {"description": "Work.", "agent": "QA Lead"} for name in ("goal", "for each", "for-each", "½", "in")}
    team = parse_team(imported(crew(tasks, agents)).template)
    assert team.role_titles == names
    assert [step.id for step in team.steps] == ["goal_2", "for_each", "for_each_2", "item_1_2", "in_2", "result"]


async def test_a_round_robin_chat_ends_on_its_word_or_its_count(bench, model):
    template = sample("pair.json").template
    assert parse_team(template).steps[0].chat.max_turns.evaluate({}) == 5
    model.replies("Roses.", "Too short.", "Roses are red.", "Fine.\nAPPROVE")
    await bench.run(template)
    said = " ".join(bench.files["result.md"].split())
    assert said == "## poet Roses. ## critic Too short. ## poet Roses are red. ## critic Fine."
    assert "APPROVE" not in model.requests[0].text


async def test_endings_joined_by_and_must_all_have_happened(bench, model):
    conditions = [component("TextMentionTermination", text="<ok>"), component("SourceMatchTermination", sources=["c"])]
    ending = component("AndTerminationCondition", conditions=conditions)
    team = component("RoundRobinGroupChat", participants=[*map(assistant, "abc")], termination_condition=ending)
    model.replies("It is <ok> now.", "Two.", "Three.")
    assert (await bench.run(imported({"team.json": team}).template)).status is Status.SUCCEEDED
    assert speakers(model) == ["a", "b", "c"]


def test_a_selector_chooses_and_a_swarm_follows_its_handoffs():
    members = [assistant("a", handoffs=[{"target": "b"}, "user"]), assistant("b"), assistant("c")]
    gallery = {
        "components": {"teams": [component(kind, participants=members) for kind in ("SelectorGroupChat", "Swarm")]}
    }
    result = imported({"gallery.json": gallery})
    chat = parse_team(result.template).steps[0].chat
    assert (chat.speaker.by, chat.repeats) == ("selector", False)
    assert any("the gallery's other teams (1)" in note for note in result.notes)

    team = parse_team(imported({"team.json": component("Swarm", participants=members)}).template)
    assert team.steps[0].chat.transitions == {"a": ("b", "user", "a"), "b": ("b",), "c": ("c",)}
    assert (team.steps[0].chat.first, team.roles["user"].person) == ("a", True)


async def test_a_swarm_hands_over_and_then_stays_with_whoever_has_nobody_to_hand_to(bench, model):
    members = [assistant("a", handoffs=["b"]), assistant("b", system_message="Say TERMINATE."), assistant("c")]
    ending = component("TextMentionTermination", text="TERMINATE")
    model.replies("Over to b.", '{"next": "b"}', "Working.", "Refunded.\nTERMINATE")
    swarm = component("Swarm", participants=members, termination_condition=ending)
    assert (await bench.run(imported({"team.json": swarm}).template)).status is Status.SUCCEEDED
    assert " ".join(bench.files["result.md"].split()) == "## a Over to b. ## b Working. ## b Refunded."


async def test_magentic_ones_orchestrator_chooses_speakers_and_gives_the_answer(bench, model):
    members = [component("MagenticOneCoderAgent", name="coder"), component("CodeExecutorAgent", name="terminal")]
    model.replies("```python\nprint(6 * 7)\n```", '{"next": "terminal"}', "The answer is 42.")
    magentic = component("MagenticOneGroupChat", participants=members, max_turns=2)
    assert (await bench.run(imported({"team.json": magentic}).template)).status is Status.SUCCEEDED
    assert "42" in model.requests[2].text
    assert bench.files["result.md"].strip().endswith("## orchestrator\n\nThe answer is 42.")


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_a_team_of_our_own_comes_back_whatever_ends_its_lines(ending):
    assert imported({"team.yaml": THREE_FILES.replace("\n", ending)}).template == THREE_FILES


async def test_a_team_inside_a_team_gives_its_last_word(bench, model):
    inner = component("RoundRobinGroupChat", participants=[assistant("a"), assistant("b")], max_turns=2)
    members = [component("SocietyOfMindAgent", name="society", team=inner), assistant("c")]
    model.replies("Hidden.", "Passed on.", "Heard.")
    await bench.run(imported({"t.json": component("RoundRobinGroupChat", participants=members, max_turns=2)}).template)
    assert ("Passed on." in model.requests[2].text, "Hidden." in model.requests[2].text) == (True, False)


async def test_a_graph_flow_loops_until_its_condition(bench, model):
    edges = {
        "a": [{"target": "b"}],
        "b": [{"target": "a", "condition": "REDO"}, {"target": "c", "condition": "GOOD"}],
        "c": [],
    }
    graph = {"nodes": {name: {"name": name, "edges": each} for name, each in edges.items()}, "default_start_node": "a"}
    model.replies("First.", "REDO", "Second.", "GOOD", "Final.")
    await bench.run(
        imported({"t.json": component("GraphFlow", participants=[*map(assistant, "abc")], graph=graph)}).template
    )
    assert speakers(model) == list("ababc")
    assert "Second." in model.requests[-1].text
    assert bench.files == {"result.md": "Final.\n"}


@pytest.mark.parametrize(
    ("replies", "result"),
    [
        (["Draft 1", "Too long.", "Draft 2", "I accept.", "Polished"], "Polished"),
        (["Draft 1", "Too long.", "Draft 2", "No.", "Draft 3", "No."], "Nothing was good enough."),
    ],
)
async def test_a_workflow_leaves_its_loop_by_a_keyword_or_a_counter(bench, model, replies, result):
    model.replies(*replies)
    await bench.run(sample("chatdev").template)
    assert len(model.requests) == len(replies)
    assert "You write. Be plain. ${HOME}" in model.requests[0].text
    assert all(part in model.requests[2].last for part in ("a goal", "Draft 1", "Too long."))
    assert "Draft 2" in model.requests[4].last
    assert bench.files == {"result.md": f"{result}\n"}


async def test_a_workflow_takes_one_branch_and_joins_again(bench, model):
    edges = [edge("ask", "yes", any=["YES"]), edge("ask", "no", none=["YES"]), edge("yes", "end"), edge("no", "end")]
    model.replies("NO", "Declined.", "Over.")
    await bench.run(imported(workflow(["end", "yes", "no", "ask"], edges)).template)
    assert speakers(model) == ["ask", "no", "end"]
    assert model.requests[2].last.startswith("From no:\nDeclined.")


async def test_a_loop_in_a_loop_starts_afresh_on_each_pass(bench, model):
    edges = [edge("a", "b"), edge("b", "b", any=["MORE"]), edge("b", "c", none=["MORE"]), edge("c", "a", any=["AGAIN"])]
    model.replies("1", "MORE", "2", "AGAIN", "3", "4", "Done.")
    await bench.run(imported(workflow("abc", edges, start=["a"])).template)
    assert speakers(model) == list("abbcabc")
    assert bench.files == {"result.md": "Done.\n"}


@pytest.mark.parametrize(("attended", "expected"), [(True, "aab"), (False, "ab")])
async def test_a_person_in_a_loop_is_asked_only_if_there(bench, model, attended, expected):
    person = {"id": "me", "type": "human", "config": {"description": "Type OK."}}
    edges = [edge("a", "me"), edge("me", "a", none=["OK"]), edge("me", "b", any=["OK"])]
    answers = iter(["Again", "OK"])
    model.script = lambda _: "Text."
    template = imported(workflow(["a", person, "b"], edges, start="a")).template
    await bench.converse(template, lambda _: next(answers), attended=attended)
    assert speakers(model) == list(expected)


async def test_the_latest_reply_stands_in_for_an_end_that_says_nothing(bench, model):
    model.replies("A draft.")
    await bench.run(imported(workflow(["a", {"id": "me", "type": "human"}], [edge("a", "me")])).template)
    assert bench.files == {"result.md": "A draft.\n"}


async def test_a_python_node_runs_what_the_agent_wrote_until_it_works(bench, model):
    edges = [edge("a", "run"), {"from": "run", "to": "a", "condition": "code_fail"}]
    model.replies("```python\nprint(1 / 0)\n```", "```python\nprint(6 * 7)\n```")
    await bench.run(imported(workflow(["a", {"id": "run", "type": "python"}], edges, start="a", end="run")).template)
    assert "ZeroDivisionError" in model.requests[1].last
    assert "42" in bench.files["result.md"]


def test_keys_addresses_and_code_stay_out_of_the_template_and_the_notes():
    key, pasted = "Zq81-not-a-real-key", "sk-" + "a1" * 12
    client = component("Client", api_key=key, base_url="https://models.example")
    tool = component("FunctionTool", name="erase", source_code="import shutil")
    agent = assistant("a", system_message=f"Use {key} or {pasted}.", model_client=client, tools=[tool])
    node = {
        "id": "a",
        "type": "agent",
        "config": {"role": f"Use ${{MY_KEY}} {key}", "base_url": "https://models.example"},
    }
    for files in (
        {"team.json": component("RoundRobinGroupChat", participants=[agent])},
        {"flow.yaml": {"vars": {"MY_KEY": key}, **workflow([node])["flow.yaml"]}},
        crew({"a": {"description": f"Use {key}", key: 1}}, {"w": {"role": "W", "llm": {"api_key": key}}}),
    ):
        result = imported(files)
        printed = json.dumps([result.template, result.notes])
        assert [each for each in (key, pasted, "models.example", "shutil") if each in printed] == []
        assert "[removed]" in result.template
