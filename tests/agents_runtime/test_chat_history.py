"""What a long chat sends and stores. Every reply is scripted."""

import json
import re

import pytest

from agents_runtime.steps import transcript
from agents_runtime.steps.transcript import Line
from agents_runtime.testing.model_server import Answer
from tests.support.chats import asked, block, chat, message, told

GOAL = "Plan the harvest festival"


@pytest.mark.parametrize("count", [2, 20])
async def test_ten_times_the_turns_cost_about_ten_times_as_much(bench, model, count):
    """`-s` prints the figures in docs/conversations.md."""
    model.script = lambda _: f"Turn {len(model.requests)}. ".ljust(400, "x")
    names = [f"member{number}" for number in range(count)]
    members, roles = ", ".join(names), "\n".join(f"{name}: {{instructions: You are {name}.}}" for name in names)
    sent, stored = {}, {}
    for turns in (20, 200):
        model.requests.clear()
        ended = await bench.run(chat(f"members: [{members}]\nmax_turns: {turns}", roles), goal=GOAL)
        assert len(ended.outputs["talk"]) == len(model.requests) == turns
        for before, request in enumerate(model.requests):
            latest = [f"Turn {number}. ".ljust(400, "x") for number in range(max(1, before - 9), before + 1)]
            assert all(text in request.text for text in [GOAL, *latest])
        sent[turns] = sum(int(request.headers["content-length"]) for request in model.requests)
        stored[turns] = sum(len(entry.model_dump_json().encode()) for entry in bench.journal.entries)
        bench.follow_up()
    print(json.dumps({"sent": sent, "stored": stored}))
    assert sent[200] <= 25 * sent[20]
    assert stored[200] <= 12 * stored[20]


async def test_roles_that_take_a_set_number_of_turns_get_them_all_whatever_they_say(bench, model):
    same = "same: {replies: [{say: '{{ goal }}'}]}"
    ended = await bench.run(chat("members: [same, same]\nmax_turns: 200", same), goal="x" * 400)
    assert len(ended.outputs["talk"]) == 200


@pytest.mark.parametrize("between", [[], [Line("b", "aside " * 9)]])
def test_a_call_and_its_result_are_kept_or_dropped_together(between):
    call = Line("a", "call " * 30)
    lines = [Line("b", "chat " * 9), call, *between, Line("c", "result", result_of=call), Line("b", "chat " * 9)]
    held = {
        tuple(word in " ".join(each.text for each in wording) for word in ("task", "call", "result"))
        for budget in range(1, 150)
        for wording in transcript.wordings("task", lines, "a", budget=budget)
    }
    assert held == {(True, True, True), (True, False, False)}


async def test_no_prompt_holds_a_programs_output_without_its_code(bench, model):
    model.script = lambda _: block(f"print('out' + '<{len(model.requests)}>')  # {'long ' * 25}")
    keys = "members: [coder, {name: runner, executes: {languages: [python]}}]\nhistory: {tokens: 150, latest: 1}"
    await bench.run(chat(f"{keys}\nmax_turns: 9"), goal=GOAL)
    for request in model.requests:
        assert re.findall(r"'<(\d)>'", request.text) == re.findall(r"out<(\d)>", request.text)
    assert [words in model.requests[-1].text for words in (GOAL, "out<4>", "out<1>")] == [True, True, False]


async def test_the_latest_turns_stay_even_when_each_is_over_the_budget(bench, model):
    model.script = lambda _: f"<{len(model.requests)}>" + "x" * 10_000
    await bench.run(chat("members: [planner, coder]"))
    assert re.findall(r"<(\d)>", model.requests[-1].text) == ["2", "3", "4", "5"]


async def test_one_message_too_long_for_the_model_is_clipped(bench, model):
    bench.configure(context_tokens=4_096)
    model.replies("row\n" * 50_000, "Too long.")
    ended = await bench.run(chat("members: [planner, coder]\nmax_turns: 2"))
    assert (ended.status, "characters left out" in model.requests[1].last) == ("succeeded", True)


def summarising(request):
    """Each turn has the number after the last that it saw, and the notes list every number that they were shown."""
    numbers = re.findall(r"<\d+>", request.text)
    if asked(request) == "chair":
        return message("".join(numbers))
    return f"<{int(numbers[-1][1:-1]) + 1 if numbers else 1}>".ljust(120, "x")


NOTES = "history: {tokens: 100, latest: 1, summary_by: chair}\n"


async def test_a_running_summary_stands_in_for_what_is_dropped_across_any_restart(bench, model):
    model.script = summarising
    await bench.survives_every_crash(chat(NOTES + "members: [planner, coder]\nmax_turns: 6"))
    assert "[Earlier turns, in short: <1><2><3><4>]" in told(model, "code")[-1].text
    assert sum(":notes#" in entry.key and "text" in entry.private for entry in bench.journal.entries) == 2


async def test_a_running_summary_tells_nobody_what_was_said_to_another(bench, model):
    def script(request):
        if asked(request) == "chair":
            return message("A secret." if "secret" in request.text else "Nothing much.")
        return ("The secret." if asked(request) == "plan" else "Hello.").ljust(120, "x")

    model.script = script
    await bench.run(chat(NOTES + "members: [{role: planner, to: [coder]}, coder, tester]\nmax_turns: 9"))
    assert "in short: A secret." in told(model, "code")[-1].text
    assert "in short: Nothing much." in told(model, "test")[-1].text
    assert not any("secret" in request.text for request in told(model, "test"))


async def test_a_chat_goes_on_without_a_running_summary_that_cannot_be_had(bench, model):
    model.script = lambda request: Answer("", truncated=True) if asked(request) == "chair" else summarising(request)
    ended = await bench.run(chat(NOTES + "members: [planner, coder]\nmax_turns: 4"))
    assert (ended.status, transcript.LEFT_OUT in model.requests[-1].text) == ("succeeded", True)
