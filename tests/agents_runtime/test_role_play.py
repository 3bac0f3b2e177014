"""`role_play`, and the exports of a batch. Replies are scripted."""

import json

import pytest

from agents_runtime.language import lapses
from agents_runtime.language.document import InvalidDocument
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.teams import schema_of, team, verdict

NONE = dict.fromkeys(["role_flip", "repetition", "empty_promise", "courtesy"], 0)
DONE = '{"done": true}'
LONG = "Flour is ten, yeast is two and the heat is five."


def play(more="", gate=""):
    return team(
        f"- {{id: talk, role_play: {{instructor: critic, solver: writer, task: '{{{{ goal }}}}', {more}}}, {gate}}}"
    )


async def test_the_roles_alternate_until_the_instructor_is_done(bench, model):
    model.replies('{"instruction": "Add 1."}', '{"solution": "DONE"}', "Add 2. Then say DONE.", "3", DONE)
    talk = (await bench.run(play("solver_as: Clerk"))).outputs["talk"]
    assert talk["pairs"] == [
        {"instruction": "Add 1.", "solution": "DONE", "cut": False},
        {"instruction": "Add 2. Then say DONE.", "solution": "3", "cut": False},
    ]
    assert [each["role"] for each in talk["messages"]] == ["instructor", "solver"] * 2
    assert (talk["reason"], talk["instructor"], talk["solver"]) == ("done", "The critic", "Clerk")
    assert ["done" in schema_of(each)["properties"] for each in model.requests] == [False, False, True, False, True]
    assert "maxLength" not in schema_of(model.requests[1])["properties"]["solution"]  # too long for llama.cpp
    [ended] = bench.events("milestone")
    assert (ended.name, ended.data) == ("conversation_ended", {"reason": "done", "counts": NONE, "pairs": 2})


@pytest.mark.parametrize(
    ("lapse", "said", "correction"),
    [
        ("role_flip", "Instruction: weigh the flour.", "Give no instructions"),
        ("repetition", "Sure, list the costs!", "Do not repeat"),
        ("empty_promise", "Of course. I\u2019ll get to that shortly.", "Do not say what you will do"),
        ("courtesy", "Thank you! Have a great day.", "Leave out thanks"),
    ],
)
async def test_a_lapse_is_corrected_and_counted_and_ends_the_talk_if_it_persists(bench, model, lapse, said, correction):
    model.replies("List the costs.", said, "Flour.", "Sum them.")
    talk = (await bench.run(play("corrections: 1, max_messages: 3"))).outputs["talk"]
    assert (talk["counts"], [each["solution"] for each in talk["pairs"]]) == (NONE | {lapse: 1}, ["Flour."])
    assert [correction in each.last for each in model.requests] == [False, False, True, False]
    assert [each for each in model.requests if said in each.text] == []

    bench.follow_up()
    model.replies("List the costs.", said, said)
    talk = (await bench.run(play("corrections: 1"))).outputs["talk"]
    assert (talk["reason"], talk["counts"][lapse], talk["pairs"]) == (lapse, 2, [])


@pytest.mark.parametrize(
    ("said", "lapse"),
    [
        *(("Solution: use rye.", "role_flip"), ("How can I help you today?", "role_flip")),
        *(("**Instruction:** Now write step 1", "repetition"), ("Thanks, goodbye!", "courtesy")),
        *(("Write step 2.", None), ("Thanks, write the tests.", None), ("Great work. Add a title.", None)),
    ],
)
def test_an_instructors_lapses(said, lapse):
    assert lapses.of_instruction(said, ["Write step 1."]) == lapse


@pytest.mark.parametrize(
    ("instruction", "said", "lapse"),
    [
        *(("Sum it.", "Could you write the sum?", "role_flip"), ("Sum it.", LONG, "repetition")),
        *(("Sum it.", "42", None), ("Sum it.", "I will add them: 17.", None), ("Sum it.", "Thanks, it is 17.", None)),
        *(("Sort b, a, c", "a, b, c", None), ("Write a note to a buyer.", "Thank you for your order!", None)),
        *(("Choose a store.", "I will use SQLite.", None), ("Sum it.", "Let me see. It is 17.", None)),
    ],
)
def test_real_work_is_not_taken_for_a_solvers_lapse(instruction, said, lapse):
    assert lapses.of_solution(said, instruction, ["42", LONG]) == lapse


@pytest.mark.parametrize(
    ("limit", "reason", "messages"), [("max_messages: 4", "message_limit", 4), ("max_tokens: 9", "token_limit", 3)]
)
async def test_limits_end_the_talk_and_not_the_run(bench, model, limit, reason, messages):
    model.script = lambda _: f"Number {len(model.requests)}."
    ended = await bench.run(play(limit))
    assert (ended.status, ended.outputs["talk"]["reason"], len(model.requests)) == ("succeeded", reason, messages)


async def test_a_reply_that_reached_its_length_is_marked_and_unusable_ones_keep_what_was_said(bench, model):
    model.replies("Go.", json.dumps({"solution": "x" * 100}), "y" * 101, Answer("z", truncated=True), '{"done": false}')
    talk = (await bench.run(play("max_message_chars: 100"))).outputs["talk"]
    assert (talk["reason"], [each["cut"] for each in talk["pairs"]]) == ("unusable_reply", [True])


async def test_a_long_talk_keeps_the_task_in_a_bounded_prompt(bench, model):
    model.script = lambda _: f"Number {len(model.requests)}. {'word ' * 150}"
    await bench.run(play("max_messages: 40"), goal="the very task")
    last = model.requests[-1].text
    assert ("the very task" in last, "Number 39." in last, "Number 1." in last) == (True, True, False)


@pytest.mark.parametrize(
    ("role", "answers", "replies"),
    [("critic", ["Thanks!", "done"], ["42"]), ("writer", ["42"], ["Add them.", DONE])],
)
async def test_either_role_may_be_a_person_who_is_never_corrected(bench, model, role, answers, replies):
    model.replies(*replies)
    left = iter(answers)
    talk = (await bench.converse(play(), lambda _: next(left), people={role: "buyer"})).outputs["talk"]
    assert (talk["reason"], talk["counts"], talk["pairs"][0]["solution"]) == ("done", NONE, "42")


async def test_a_review_sends_the_whole_talk_back(bench, model):
    model.replies("Go.", "One.", verdict("return", "Too thin."), "Go.", "Two.", verdict("approve"))
    ended = await bench.run(play("max_messages: 2", "review: {by: critic}"))
    assert (ended.outputs["talk"]["pairs"][0]["solution"], "Too thin." in model.requests[3].text) == ("Two.", True)


BATCH = team("""
    - id: batch
      for_each: "['a', 'b', 'c']"
      at_once: 2
      exports: {pairs.jsonl: 'item | named("item") | product(talk.pairs)'}
      steps:
        - {id: talk, role_play: {instructor: critic, solver: writer, task: "task {{ item }}", max_message_chars: 100}}
""")


def batch_reply(request):
    if "Carry out" in request.last:
        return "Line\u2028break." if "Write the result" in request.last else "I will do it."
    return DONE if "next instruction" in request.last else "Go."


def exported(bench):
    return [json.loads(line)["item"] for line in bench.files["pairs.jsonl"].splitlines()]


async def test_a_batch_survives_every_crash(bench, model):
    model.script = batch_reply
    ended = await bench.survives_every_crash(BATCH.replace("['a', 'b', 'c']", "['a']"))
    assert (ended.outputs["batch"][0]["counts"]["empty_promise"], exported(bench)) == (1, ["a"])


@pytest.mark.parametrize("at_once", [1, 2])
async def test_what_is_finished_is_exported_when_the_cap_runs_out_and_the_rest_later(bench, model, at_once):
    model.script = batch_reply
    batch = BATCH.replace("at_once: 2", f"at_once: {at_once}")
    assert ((await bench.run(batch, cap=3_500)).status, exported(bench)) == ("out_of_budget", ["a", "b"])
    assert bench.events("milestone")[-1].data == {"finished": 2, "items": 3, "lines": {"pairs.jsonl": 2}}
    bench.link()
    assert ((await bench.run(batch)).status, exported(bench), len(model.requests)) == ("succeeded", ["a", "b", "c"], 12)


async def test_one_unusable_conversation_costs_only_itself(bench, model):
    model.script = lambda request: "" if "task b" in request.text else batch_reply(request)
    assert ((await bench.run(BATCH)).status, exported(bench)) == ("succeeded", ["a", "c"])


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        *(("solver: writer", "solver: writter", "Did you mean 'writer'"), ("talk.pairs", "tlk.pairs", "uses 'tlk'")),
        *(("pairs.jsonl", "../a.jsonl", "outside the project"), ("chars: 100", "chars: size", "uses 'size'")),
    ],
)
def test_faults_are_found_before_a_run(old, new, fault):
    with pytest.raises(InvalidDocument, match=fault):
        parse_team(BATCH.replace(old, new))
