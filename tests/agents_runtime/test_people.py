"""Roles that people play, the kinds of question, and steering."""

import json

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Asked
from agents_runtime.core.outcome import Status, StopReason
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import questions
from agents_runtime.engine.order import Order
from agents_runtime.engine.terms import Terms
from agents_runtime.language import forms, schemas
from agents_runtime.template import parse_team

HEAD = """
format: 1
name: people
summary: Has seats.
roles:
  writer: {instructions: A closed prompt.}
  judge: {instructions: Be fair., person: true}
steps:
"""
ASK = HEAD + "  - {id: line, role: writer, ask: 'A line on {{ goal }}'}\n"
WRITER = {"people": {"writer": "buyer"}}


def waiting(bench):
    return questions.open_questions(bench.journal.entries)


def add(bench, entry):
    bench.journal.entries.append(entry)
    bench.halt = Halt()


async def test_a_seat_shows_the_turn_and_only_instructions_written_for_a_person(bench, model):
    template = ASK + "  - {id: mark, role: judge, ask: 'Mark: {{ line }}'}\n"

    ended = await bench.converse(template, lambda asked: f"by {asked.seat}", attended=True, **WRITER)

    assert [each.text for each in bench.events("question.asked")] == ["A line on a goal", "Be fair.\n\nMark: by writer"]
    assert (ended.outputs, ended.spent_micros, model.requests) == ({"line": "by writer", "mark": "by judge"}, 0, [])


async def test_a_person_reviews_by_form_and_is_asked_again_when_the_answer_cannot_be_used(bench, model):
    model.script = lambda request: "Second" if "Too dull" in request.text else "First"
    template = HEAD + "  - {id: line, role: writer, ask: A line, review: {by: judge}}\n"
    answers = {"1": '{"verdict": "return"}', "2": '{"verdict": "return", "reasons": ["Too dull"]}'}

    def answering(asked):
        return '{"verdict": "approve"}' if "Second" in asked.text else answers[asked.step[-1]]

    ended = await bench.survives_every_crash(template, answering=answering, attended=True)

    first, again, _ = bench.events("question.asked")
    assert [(each.name, each.options) for each in first.fields] == [("verdict", ["approve", "return"]), ("reasons", [])]
    assert "JSON" not in first.text
    assert "needs at least one reason" in again.text
    assert again.fields[0].value == "return"
    assert ended.outputs == {"line": "Second"}


async def test_the_model_stands_in_and_a_person_who_misses_two_deadlines_is_not_waited_for_again(bench, model):
    model.script = lambda request: "From the model"
    template = HEAD + "".join(f"  - {{id: s{number}, role: writer, ask: Go}}\n" for number in range(4))
    await bench.run(template, **WRITER)
    bench.answer(None)
    while (await bench.run(template, **WRITER)).status is Status.WAITING:
        add(bench, questions.timed_out(waiting(bench)[0]))

    assert len(bench.events("question.asked")) == 3
    assert list(bench.ended.outputs.values()) == ["From the model"] * 4
    assert ["left this" in each.text for each in bench.events("notice")] == [True, False, False, False]


async def test_a_person_picks_a_shape_and_then_fills_it_in(bench):
    shapes = [
        {"properties": {"tool": {"const": "add"}, "n": {"type": "integer"}}, "required": ["tool", "n"]},
        {"properties": {"tool": {"const": "stop"}}, "required": ["tool"]},
    ]
    template = HEAD + f"  - {{id: move, role: writer, ask: Move, returns: {json.dumps({'anyOf': shapes})}}}\n"

    ended = await bench.converse(template, lambda asked: "add" if asked.options == ["add", "stop"] else "7", **WRITER)

    assert ended.outputs == {"move": {"tool": "add", "n": 7}}


@pytest.mark.parametrize(
    ("schema", "typed", "expected"),
    [
        ({"type": "boolean"}, {"answer": "no"}, False),
        ({"enum": [1, "two", None]}, {"answer": "1"}, 1),
        ({"type": "string"}, {"answer": "12"}, "12"),
        ({"items": {"type": "number"}}, {"answer": "1.5\n\n2"}, [1.5, 2]),
        ({"type": "object"}, {"answer": "a: 1\nb: c: d"}, {"a": 1, "b": "c: d"}),
        ({"properties": {"a": {"properties": {"b": {}}}, "c": {}}}, {"a.b": "x", "c": ""}, {"a": {"b": "x"}}),
        (
            {"items": {"properties": {"path": {}, "needs": {"items": {}}}}},
            {"answer": "a.py | b.py, c.py\nb.py"},
            [{"path": "a.py", "needs": ["b.py", "c.py"]}, {"path": "b.py"}],
        ),
    ],
)
def test_a_filled_form_gives_what_its_schema_asks_for(schema, typed, expected):
    assert [field.name for field in forms.fields(schema)] == list(typed)
    assert forms.value(schema, typed) == expected
    assert not schemas.faults(expected, schema)


KINDS = (
    HEAD
    + """
  - {id: colour, role: writer, question: Which?, kind: choose, options: [red], options_from: "['blue']", to: judge}
  - {id: go, role: writer, question: Go on?, kind: approve, deadline_hours: 2}
  - {id: copy, role: writer, question: Edit it, kind: edit, draft: "In {{ colour }}", saves: copy.txt}
  - {id: logo, role: writer, question: A logo?, kind: upload, saves: art/logo.txt}
"""
)


async def test_each_kind_of_question_gives_its_output(bench):
    for reply in (
        lambda asked: questions.answer(asked, "Blue"),
        lambda asked: questions.answer(asked, "approve", comment="Quickly"),
        lambda asked: questions.answer(asked, f"  {asked.draft}!\r\n"),
        lambda asked: questions.uploaded(asked, "../mine.txt", b"<>"),
    ):
        await bench.run(KINDS, attended=True)
        add(bench, reply(waiting(bench)[0]))
    await bench.journal.put(bench.events("question.answered")[-1].file.digest, b"<>")

    ended = await bench.run(KINDS, attended=True)

    assert ended.outputs["go"] == {"approved": True, "comment": "Quickly"}
    assert bench.files == {"copy.txt": "  In blue!\n", "art/logo.txt": "<>"}
    asked = bench.events("question.asked")
    assert [(each.seat, each.deadline_h) for each in asked[:2]] == [("judge", 24), ("", 2)]


async def test_silence_declines_and_keeps_the_draft_through_any_crash(bench):
    ended = await bench.survives_every_crash(KINDS, answering=lambda asked: None, attended=True)

    assert ended.outputs == {"colour": None, "go": {"approved": False, "comment": ""}, "copy": "In", "logo": None}


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("kind: choose", "needs `options`"),
        ("kind: upload", "needs `saves`"),
        ("draft: x", "goes with `kind: edit`"),
        ("kind: upload, saves: ../x", "outside the project"),
        ("to: nobody", "not one of the team's roles"),
        ("deadline_hours: 169", "168"),
    ],
)
def test_a_question_that_could_not_be_asked_is_refused(keys, fault):
    with pytest.raises(BadInput, match=fault):
        parse_team(HEAD + f"  - {{id: q, role: writer, question: Hm, {keys}}}\n")


def test_an_answer_must_be_of_the_kind_that_was_asked_for():
    asked = Asked(step="q", role="r", text="?", kind="approve", options=["approve", "decline"])
    upload = Asked(step="q", role="r", text="?", kind="upload", max_size=2)
    form = Asked(step="q", role="r", text="?", kind="form", fields=forms.fields({"type": "integer"}))
    for attempt, fault in (
        (lambda: questions.answer(asked, "yes, approve"), "Choose one of: approve, decline"),
        (lambda: questions.uploaded(asked, "a", b"a"), "takes no file"),
        (lambda: questions.answer(upload, "a.txt"), "takes a file"),
        (lambda: questions.uploaded(upload, "a", b"abc"), "larger than 2 bytes"),
        (lambda: questions.answer(form, "1.5"), "a whole number"),
        (lambda: questions.filled(form, {"anser": "1"}), "Did you mean 'answer'"),
    ):
        with pytest.raises(BadInput, match=fault):
            attempt()


@pytest.mark.parametrize(
    ("people", "fault"),
    [
        ({"writter": "buyer"}, "Did you mean 'writer'"),
        ({"writer": "ann"}, "Give an e-mail address"),
        ({"writer": "ann@example.com\nBcc: bob@example.com"}, "Give an e-mail address"),
    ],
)
def test_a_seat_needs_a_role_and_an_address(people, fault):
    with pytest.raises(BadInput, match=fault):
        questions.require_seats(Order(parse_team(ASK), "a goal", 1, terms=Terms(people=people)))


async def test_a_branch_that_waits_does_not_hold_up_the_question_of_another(bench, model):
    model.script = lambda request: "A draft"
    template = (
        HEAD
        + """
  - id: both
    parallel:
      - {id: first, role: judge, ask: Now}
      - id: later
        steps:
          - {id: one, role: writer, ask: One}
          - {id: two, role: writer, ask: Two}
          - {id: second, role: writer, question: Good?}
"""
    )
    await bench.run(template, attended=True)

    assert [each.seat for each in waiting(bench)] == ["judge", ""]


async def test_a_paused_run_finishes_its_call_and_a_steer_reaches_only_later_ones(bench, model):
    def script(request):
        if len(model.requests) == 1:
            bench.halt.pause()
        return "Done"

    model.script = script
    template = ASK + "  - {id: more, role: writer, ask: More}\n"
    assert (await bench.run(template)).stop_reason is StopReason.AWAITING_ANSWER
    add(bench, questions.steer(bench.journal.entries, "Use {{ French }}"))

    assert (await bench.run(template)).status is Status.SUCCEEDED
    assert ["Use {{ French }}" in each.text for each in model.requests] == [False, True]


def test_steering_is_bounded():
    entries = []
    for _ in range(3):
        entries.append(questions.steer(entries, "x" * questions.MAX_STEER_CHARS))

    with pytest.raises(BadInput, match="at most 4,000 characters of steering"):
        questions.steer(entries, "x" * questions.MAX_STEER_CHARS)


async def test_a_person_manages_a_sub_team_with_options_and_plain_text(bench, model):
    model.script = lambda request: f"Did {request.last}"
    template = (
        HEAD
        + """
  - id: manage
    act:
      role: judge
      task: Get a line
      to: {writers: {does: Write., steps: [{id: line, role: writer, ask: "{{ task }}"}]}}
"""
    )

    def answering(asked):
        is_done = "Did a couplet" in asked.text
        if asked.kind == "choose":
            return "finish" if is_done else "writers"
        return "All done" if is_done else "a couplet"

    ended = await bench.converse(template, answering, attended=True)

    assert [each.kind for each in bench.events("question.asked")] == ["choose", "answer"] * 2
    assert ended.outputs["manage"]["answer"] == "All done"
