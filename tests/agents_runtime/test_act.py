import json

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.providers.settings import Provider
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.teams import schema_of, team
from tests.support.tools import Recording, having, move

FINISH = move("finish", answer="It is done.")


def acting(more="", tools="lookup"):
    return (
        team(f"- {{id: work, act: {{role: writer, task: 'Do {{{{ goal }}}}', tools: [{tools}], {more}}}}}")
        + f"tools: [{tools}]"
    )


@pytest.fixture
def lookup(bench):
    bench.belongings = having(tool := Recording("lookup", "[]"))
    return tool


async def test_a_role_uses_a_tool_sees_the_result_and_finishes(bench, model, lookup):
    lookup.result = "High tide is at six."
    model.replies(move("lookup", query="tides"), FINISH)
    work = (await bench.run(acting())).outputs["work"]
    step = {"tool": "lookup", "arguments": {"query": "tides"}, "ok": True, "output": "High tide is at six."}
    assert work == {"answer": "It is done.", "ended": "finished", "steps": [step]}
    assert "High tide is at six." in model.requests[1].last
    assert schema_of(model.requests[0])["properties"]["tool"]["enum"] == ["lookup", "finish"]


async def test_arguments_that_arrive_as_a_string_of_json_are_decoded(bench, model, lookup):
    model.replies(json.dumps({"tool": "lookup", "arguments": '{"query": "notes.txt", "limit": 5}'}), FINISH)
    await bench.run(acting())
    assert (lookup.uses, len(model.requests)) == ([{"query": "notes.txt", "limit": 5}], 2)


@pytest.mark.parametrize(
    "bad", [move("look"), move("lookup", limit="many"), '{"tool": "lookup", "arguments": [1]}', "Hm."]
)
async def test_a_move_that_cannot_be_made_is_asked_for_again_three_times(bench, model, lookup, bad):
    model.script = lambda _: bad
    ended = await bench.run(acting())
    assert (ended.outputs["work"]["ended"], lookup.uses, len(model.requests)) == ("unusable_reply", [], 3)


async def test_a_repeated_move_gets_one_warning_and_then_ends_the_work(bench, model, lookup):
    model.script = lambda _: move("lookup", query="tide times")
    assert (await bench.run(acting())).outputs["work"]["ended"] == "no_progress"
    assert [request.text.count("this very move before") for request in model.requests] == [0, 0, 1]


async def test_two_moves_in_a_circle_end_the_work_too(bench, model, lookup):
    model.script = lambda _: move("lookup", limit=len(model.requests) % 2)
    assert ((await bench.run(acting())).outputs["work"]["ended"], len(lookup.uses)) == ("no_progress", 5)


async def test_fifty_moves_are_the_most_and_each_prompt_keeps_the_task_and_whole_pairs(bench, model, lookup):
    async def echo(use):
        return f"result {use.arguments['limit']}; " + "x" * 900

    lookup.result = echo
    model.script = lambda _: move("lookup", limit=len(model.requests))
    assert ((await bench.run(acting())).outputs["work"]["ended"], len(lookup.uses)) == ("max_steps", 50)
    for number, request in enumerate(model.requests):
        _, opening, *pairs = (message["content"] for message in request.body["messages"])
        assert "Do a goal" in opening
        made = [json.loads(call)["arguments"]["limit"] for call in pairs[::2]]
        assert all(f"result {limit};" in result for limit, result in zip(made, pairs[1::2], strict=True))
        assert made == list(range(number - len(made) + 1, number + 1))
        assert min(number, 1) <= len(made) <= 10


async def test_a_huge_result_is_clipped_visibly_and_kept_as_a_file(bench, model, lookup):
    bench.configure(context_tokens=8_000)
    lookup.result = "\n".join(f"row {number}" for number in range(50_000))
    model.replies(move("lookup"), FINISH)
    assert (await bench.run(acting())).outputs["work"]["ended"] == "finished"
    [(path, kept)] = bench.files.items()
    assert kept == lookup.result
    assert "characters left out" in model.requests[1].last
    assert path in model.requests[1].last


async def test_of_many_tools_the_relevant_few_are_offered_and_others_can_be_found(bench, model):
    fillers = [Recording(f"box.filler{number}", description="Sorts the post.") for number in range(30)]
    weather, rates = (
        Recording("box.sky", description="Forecasts weather."),
        Recording("box.fx", description="Converts currencies."),
    )
    bench.belongings = having(*fillers, weather, rates)
    model.replies(move("find_tools", query="convert a currency"), move("box.fx"), FINISH)
    await bench.run(acting("max_tools: 4", tools="box"), goal="the weather forecast")
    first, second, _ = (schema_of(request)["properties"]["tool"]["enum"] for request in model.requests)
    assert (len(first), "box.sky" in first, "box.fx" in first) == (6, True, False)
    assert {"box.sky", "box.fx"} <= set(second)
    assert rates.uses == [{}]


async def test_a_planner_plans_then_criticises_each_result(bench, model, lookup):
    model.replies('{"plan": ["Look it up"]}', move("lookup"), '{"criticism": "Empty.", "plan": ["Finish"]}', FINISH)
    await bench.run(acting("planner: critic, min_steps: 1"))
    plan, first, criticism, second = model.requests
    assert "You criticise." in plan.text
    assert "1. Look it up" in first.last
    assert "finish" not in schema_of(first)["properties"]["tool"]["enum"]
    assert "Result of lookup:\n[]" in criticism.last
    assert "Empty.\nThe plan:\n1. Finish" in second.last


def _openai_calls(name, arguments):
    pieces = [
        (0, {"name": name, "arguments": ""}),
        (0, {"arguments": arguments[:4]}),
        (0, {"arguments": arguments[4:]}),
    ]
    pieces.append((1, {"name": name, "arguments": '{"limit": 2}'}))
    deltas = [{"content": "Looking."}, *({"tool_calls": [{"index": at, "function": piece}]} for at, piece in pieces)]
    ending = {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]}
    return [*({"choices": [{"index": 0, "delta": delta}]} for delta in deltas), ending]


def _anthropic_calls(name, arguments):
    events = [{"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}]
    for at, pieces in enumerate([(arguments[:4], arguments[4:]), ('{"limit": 2}',)]):
        block = {"type": "tool_use", "id": f"call{at}", "name": name, "input": {}}
        events.append({"type": "content_block_start", "index": at, "content_block": block})
        for piece in pieces:
            delta = {"type": "input_json_delta", "partial_json": piece}
            events.append({"type": "content_block_delta", "index": at, "delta": delta})
    ending = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}}
    return [*events, ending, {"type": "message_stop"}]


@pytest.mark.parametrize(("api", "calls"), [("openai", _openai_calls), ("anthropic", _anthropic_calls)])
async def test_a_model_with_native_tool_calls_is_given_them(bench, model, api, calls):
    bench.provider = Provider(api=api, url=model.url)
    bench.configure(calls_tools=True)
    bench.belongings = having(lookup := Recording("box.lookup"))
    model.replies(Answer(events=calls("box_lookup", '{"query": "潮"}')), "All done.")
    work = (await bench.run(acting(tools="box"))).outputs["work"]
    assert (lookup.uses, work["answer"]) == ([{"query": "潮"}], "All done.")
    body = model.requests[0].body
    assert [tool.get("function", tool)["name"] for tool in body["tools"]] == ["box_lookup", "finish"]
    assert not {"response_format", "output_config"} & body.keys()


MANAGED = team("""
    - id: work
      act:
        role: critic
        task: "Manage {{ goal }}"
        to:
          Test Lead:
            does: Tests.
            steps:
              - id: tests
                role: writer
                ask: "Do: {{ task }}"
                writes: t.txt
                check: {run: grep -q good t.txt, rounds: 0}
""")


def managing(request):
    if request.last.startswith("Do:"):
        return "good" if "again" in request.last else "poor"
    if "Result of" in request.last:
        return FINISH
    return move("['test lead']", task="test it again" if "Failure of" in request.last else "test it")


async def test_a_manager_hears_that_a_sub_team_failed_and_delegates_again_through_every_crash(bench, model):
    model.script = managing
    work = (await bench.survives_every_crash(MANAGED)).outputs["work"]
    assert [(step["tool"], step["ok"]) for step in work["steps"]] == [("Test Lead", False), ("Test Lead", True)]
    assert [each.name for each in bench.events("milestone")] == ["task_delegated", "task_delegated", "work_ended"]
    assert bench.files == {"t.txt": "good"}


async def test_the_files_of_a_sub_team_that_failed_are_not_delivered(bench, model):
    model.replies(move("Test Lead", task="test it"), "poor", FINISH)
    assert ((await bench.run(MANAGED)).status, bench.files) == ("succeeded", {})


async def test_sub_teams_draw_on_the_one_cap(bench, model):
    model.script = lambda request: Answer(managing(request), usage=(1_000, 200))
    ended = await bench.run(MANAGED, cap=4_000)
    assert (ended.status, ended.spent_micros <= 4_000, len(bench.events("milestone"))) == ("out_of_budget", True, 1)


@pytest.mark.parametrize(
    ("brief", "complaint"),
    [
        ("", "nothing to act with"),
        ("to: {finish: {does: d, steps: [{id: a, text: a}]}}", "is the name of a tool"),
        ("tools: [x]", "'x' is not in the team's"),
        ("tools: [x], max_steps: 0", "from 1 to 1,000"),
        ("tools: [x], max_steps: size", "uses 'size'"),
    ],
)
def test_a_faulty_act_is_refused_with_its_cause(brief, complaint):
    with pytest.raises(BadInput, match=complaint):
        parse_team(team(f"- {{id: work, act: {{role: writer, task: t, {brief}}}}}"))


async def test_a_limit_too_long_for_a_servers_grammar_is_checked_only_here(bench, model, lookup):
    model.replies(move("finish", answer="x" * 20_001), FINISH)
    assert (await bench.run(acting())).outputs["work"]["answer"] == "It is done."
    assert "maxLength" not in json.dumps(schema_of(model.requests[0]))


async def test_a_manager_is_not_told_what_its_sub_team_said_in_private(bench, model):
    chat = "{topic: t, max_turns: 2, members: [writer, {role: critic, to: [writer]}]}"
    crew = f"{{does: d, steps: [{{id: each, for_each: '[1]', steps: [{{id: talk, chat: {chat}}}]}}]}}"
    model.replies(move("crew", task="t"), "In the open.", "A secret.", FINISH)
    await bench.run(team(f"- {{id: work, act: {{role: writer, task: t, to: {{crew: {crew}}}}}}}"))
    assert ("In the open." in model.requests[-1].text, "A secret." in model.requests[-1].text) == (True, False)


async def test_a_guests_outside_act_needs_approval_whatever_the_buyer_waived(bench):
    bench.belongings = having(send := Recording("lookup", is_outside=True, acts=lambda _: True))
    terms = {"people": {"writer": "guest@example.com"}, "grants": {"tools": ["lookup"], "unasked": ["lookup"]}}
    answers = {"choose": "lookup", "form": "{}", "approve": "decline"}
    await bench.converse(acting("max_steps: 1"), lambda asked: answers[asked.kind], **terms)
    assert (send.uses, bench.events("question.asked")[-1].kind) == ([], "approve")
