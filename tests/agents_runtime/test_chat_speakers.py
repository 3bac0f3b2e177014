"""Who speaks in a chat, what they see, and when it ends. Every reply is scripted."""

from dataclasses import replace

import pytest

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.effects.limits import RunLimits
from agents_runtime.language import names, stop_words
from agents_runtime.language.document import InvalidDocument
from agents_runtime.language.replies import Unusable
from agents_runtime.providers.settings import Endpoint
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from tests.support.chats import asked, by_role, chat, chats, ending, marks, message, speakers, told
from tests.support.teams import schema_of, verdict

THREE = "members: [planner, coder, tester]\n"
CHAIRED = THREE + "speaker: {by: chair}\n"


def talking(model, chair):
    chosen = by_role(chair=chair)
    model.script = lambda request: chosen(request) if asked(request) == "chair" else f"Point {len(model.requests)}."


async def test_a_chat_with_the_first_keys_keeps_its_order_output_and_journal_keys(bench, model):
    model.script = lambda _: "TERMINATE"
    ended = await bench.run(chat("members: [planner, planner, coder]\nspeaker: round_robin\nmax_turns: 8"))
    order = ["planner", "planner", "coder"] * 3
    assert ended.outputs["talk"] == [{"role": role, "text": "TERMINATE"} for role in order[:8]]
    assert {f"talk:turn{turn}#1" for turn in range(1, 9)} <= {entry.key for entry in bench.journal.entries}
    assert model.requests[0].last == "A conversation between planner, planner, coder. The topic:\na goal"
    assert (ending(bench), {each["by"] for each in marks(bench, "speaker_chosen")}) == ("max_turns", {"turn"})


async def test_a_model_chooses_among_those_that_the_transitions_allow(bench, model):
    talking(model, ['{"next": "tester"}', "['test lead']"])
    ended = await bench.run(chat(CHAIRED + "transitions: {tester: [coder], coder: [planner, tester]}\nmax_turns: 3"))
    assert speakers(ended) == ["tester", "coder", "tester"]
    assert [each["by"] for each in marks(bench, "speaker_chosen")] == ["model", "only", "model"]
    offered = [schema_of(request)["properties"]["next"]["enum"] for request in told(model, "chair")]
    assert offered == [["planner", "coder", "tester"], ["tester", "planner"]]


async def test_a_selector_that_names_no_member_is_asked_again_and_then_passed_over(bench, model):
    talking(model, ["TERMINATE", "Designer", "Coder or Tester"])
    ended = await bench.run(chat(CHAIRED + "max_turns: 1\nstop: {by: [tester]}"))
    assert (speakers(ended), len(told(model, "chair")), ending(bench)) == (["planner"], 3, "max_turns")
    assert marks(bench, "speaker_chosen")[0]["fallback"] == "chair named no member who may speak."


async def test_with_repeats_off_the_fallback_is_never_the_last_speaker(bench, model):
    talking(model, "Coder")
    ended = await bench.run(chat(CHAIRED + "repeats: false\nmax_turns: 4"))
    assert (speakers(ended), ending(bench)) == (["coder", "tester", "coder", "tester"], "max_turns")


async def test_a_rule_chooses_with_no_call_and_a_dead_end_ends_the_chat(bench, model):
    model.script = by_role(code=["a bug", "fixed"], test="Look again.", plan="Ship it.")
    rule = """{rule: '"tester" if "bug" in conversation.last.text else "planner"'}"""
    ended = await bench.run(
        chat(THREE + f"first: coder\nspeaker: {rule}\ntransitions: {{tester: [coder], planner: []}}")
    )
    assert (speakers(ended), ending(bench)) == (["coder", "tester", "coder", "planner"], "no_speaker")
    assert [bool(each["fallback"]) for each in marks(bench, "speaker_chosen")] == [False, False, True, False]
    assert len(model.requests) == 4


async def test_a_person_chooses_and_one_who_does_not_answer_is_passed_over(bench, model):
    model.script = lambda request: f"I {asked(request)}."
    questions = []

    def answering(question):
        questions.append(question)
        return None if "I test." in question.text else "tester"

    template = chat(THREE + "speaker: {by: me}\nmax_turns: 2", "me: {instructions: You chair., person: true}")
    ended = await bench.survives_every_crash(template, answering=answering, attended=True)
    assert (speakers(ended), told(model, "chair"), ending(bench)) == (["tester", "planner"], [], "max_turns")
    assert [(each["by"], bool(each["fallback"])) for each in marks(bench, "speaker_chosen")] == [
        ("person", False),
        ("person", True),
    ]
    assert (questions[0].kind, questions[0].options) == ("choose", ["planner", "coder", "tester"])
    assert not any("You plan" in question.text for question in questions)


async def test_a_person_who_is_a_member_writes_plain_text(bench, model):
    model.replies(message("Tea?"))
    template = chat("members: [planner, me]\nmax_chars: 50\nstop: {by: [me]}", "me: {instructions: x, person: true}")
    ended = await bench.converse(template, lambda _: "Yes.\nTERMINATE", attended=True)
    assert ([turn["text"] for turn in ended.outputs["talk"]], ending(bench)) == (["Tea?", "Yes."], "signal")


async def test_any_name_that_can_be_saved_can_be_chosen(bench, model):
    talking(model, ["架构师", '"qa  lead"', "['night owl']"])
    roles = "QA Lead: {instructions: You check.}\n架构师: {instructions: You design.}\n"
    roles += "owl:\n  instructions: You watch.\n  title: >\n    Night Owl"
    ended = await bench.run(chat("members: [owl, QA Lead, 架构师]\nspeaker: {by: chair}\nmax_turns: 3", roles))
    assert speakers(ended) == ["架构师", "QA Lead", "owl"]


def test_a_name_is_matched_loosely_but_never_guessed():
    labels = {"lead": "Test Lead\n", "a": "C++", "b": "C#", "x_y": "One", "x-y": "Two"}
    assert [names.meant(reply, labels) for reply in ("['test lead']", "**c++**", "`X_Y`.")] == ["lead", "a", "x_y"]
    for reply in ("C", "x y", "", "[]", "One or Two"):
        with pytest.raises(Unusable):
            names.meant(reply, labels)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("TERMINATE", ""),
        ("All pass.\n\n**TERMINATE**\n", "All pass."),
        ("All pass. TERMINATE.", "All pass."),
        ("完成了。TERMINATE", "完成了。"),
        ("I will say TERMINATE", None),
        ('You told me to say "TERMINATE"', None),
        ('He wrote "Done. TERMINATE', None),
        ("Say `TERMINATE`", None),
        ("> Done. TERMINATE", None),
        ("At the end I reply:\nTERMINATE", None),
        ("```\nTERMINATE\n```", None),
        ("```\nTERMINATE", None),
        ("TERMINATE is not needed yet.", None),
        ("TERMINATE?", None),
        ("EXTERMINATE", None),
        ("terminate", None),
    ],
)
def test_only_a_stop_word_that_is_meant_counts(text, said):
    assert stop_words.before(text, "TERMINATE") == said


async def test_only_an_allowed_role_can_end_a_chat(bench, model):
    model.script = by_role(code="TERMINATE", test=['Do not say "TERMINATE"', "Good.\nTERMINATE"])
    ended = await bench.run(chat("members: [coder, tester]\nstop: {by: [tester]}\nmax_turns: 9"))
    assert (len(speakers(ended)), ended.outputs["talk"][-1]["text"], ending(bench)) == (4, "Good.", "signal")
    assert ["TERMINATE" in told(model, verb)[0].last.split("coder: ")[0] for verb in ("code", "test")] == [False, True]


async def test_an_expression_ends_a_chat(bench, model):
    model.replies("one", "two", "agreed")
    await bench.run(chat(THREE + "until: conversation.last.text == 'agreed' and conversation.turns == 3"))
    assert ending(bench) == "until"


async def test_a_chat_that_repeats_itself_is_warned_and_then_ended(bench, model):
    model.script = lambda _: "Thank you!"
    ended = await bench.run(chat("members: [coder, tester]\nstop: {by: [tester]}\nmax_turns: 50"))
    assert (len(speakers(ended)), ending(bench), ended.status) == (5, "no_progress", "succeeded")
    assert ["repeating itself" in request.last for request in model.requests] == [False] * 3 + [True] * 2


async def test_a_chat_that_the_run_cuts_short_says_why_and_a_linked_run_finishes_it(bench, model):
    model.replies("one", Answer(status=401))
    await bench.run(chat(THREE + "max_turns: 2"))
    model.replies("two")
    bench.link()
    await bench.run(chat(THREE + "max_turns: 2"))
    assert marks(bench, "conversation_ended") == [
        {"reason": "provider_refused", "turns": 1},
        {"reason": "max_turns", "turns": 2},
    ]


@pytest.mark.parametrize(("choice", "status"), [("fail", "failed"), ("end", "succeeded")])
async def test_a_member_that_is_always_cut_off(bench, model, choice, status):
    model.script = lambda request: Answer("and and", truncated=True) if asked(request) == "code" else "A plan."
    ended = await bench.run(chat(THREE + f"max_tokens: 50\nif_unusable: {choice}"))
    assert (ended.status, ending(bench)) == (status, "unusable_reply")
    assert {request.body["max_tokens"] for request in model.requests} == {50}


async def test_a_message_that_max_chars_ended_keeps_its_whole_sentences(bench, model):
    model.replies(message("It is fine. 2. And th"), '{"text": "Hm"}', message("Short"), "Not JSON")
    ended = await bench.run(chat(THREE + "max_chars: 21\nmax_turns: 3"))
    assert [turn["text"] for turn in ended.outputs["talk"]] == ["It is fine.", "Short", "Not JSON"]
    assert schema_of(model.requests[0])["properties"]["message"]["maxLength"] == 21


async def test_a_role_replies_by_rule_and_otherwise_by_its_model(bench, model):
    model.script = by_role(code=["ping", "why?"], help="Because.")
    roles = "desk: {instructions: You help., replies: [{when: '\"ping\" in message', say: 'pong for {{ goal }}'}]}"
    ended = await bench.run(chat("members: [coder, desk]\nmax_turns: 4", roles))
    assert [turn["text"] for turn in ended.outputs["talk"]] == ["ping", "pong for a goal", "why?", "Because."]
    assert (len(model.requests), [event.text for event in bench.events("message")]) == (3, ["pong for a goal"])


async def test_roles_that_reply_by_rule_heed_stop_and_the_limit_on_output(bench, model):
    template = chat("members: [echo]\nmax_turns: 1000", "echo: {replies: [{say: '{{ goal }}'}]}")
    bench.limits = RunLimits(output_characters=250)
    assert (await bench.run(template, goal="x" * 100)).stop_reason == "limit_reached"
    assert len(bench.events("message")) == 3

    bench.follow_up()
    append = bench.journal.append

    async def stopping(entry):
        await append(entry)
        if entry.event.type == "message":
            bench.halt.interrupt(EndRun(StopReason.STOPPED, "Stopped."))

    bench.journal.append = stopping
    assert ((await bench.run(template)).status, len(bench.events("message")), ending(bench)) == (
        "stopped",
        1,
        "stopped",
    )


async def test_each_role_can_have_its_own_model(bench, model, monkeypatch):
    model.script = lambda _: "Yes."
    listed = {
        key: Endpoint(replace(bench.spec, name=name), bench.provider)
        for key, name in {"smart": "large", "fast": "small", "poet": "poet"}.items()
    }
    monkeypatch.setattr(type(bench), "models", bench.connections.models(listed))
    roles = "a: {instructions: x, prefers: poet}\nb: {instructions: x, model: fast, prefers: unlisted}"
    await bench.run(chat("members: [a, b, coder]\nmax_turns: 3", roles))
    assert [request.body["model"] for request in model.requests] == ["poet", "small", "large"]


async def test_a_nested_chat_sees_the_conversation_and_only_its_summary_comes_back(bench, model):
    replies = {"plan": "Use a queue.", "code": "Inner doubt.", "test": "TERMINATE", "chair": "The panel agrees."}
    model.script = lambda request: replies[asked(request)]
    ended = await bench.survives_every_crash(
        chat("""
        max_turns: 3
        members:
          - planner
          - name: panel
            steps:
              - id: inner
                chat:
                  topic: "Judge this. {{ conversation.text }}"
                  members: [coder, tester]
                  stop: {by: [tester]}
                  summary: {by: chair}
        """)
    )
    assert (speakers(ended), ended.outputs["talk"][1]["text"]) == (["planner", "panel", "planner"], "The panel agrees.")
    assert "Judge this. planner: Use a queue." in told(model, "code")[-1].text
    assert not any("Inner doubt." in request.text for request in told(model, "plan"))


async def test_chats_in_sequence_carry_their_summaries(bench, model):
    model.script = by_role(plan="Long talk.", chair="Budget: 40.", code="Use SQLite.", test="Fine.")
    ended = await bench.run(
        chats("""
        - {id: one, chat: {topic: Cost, members: [planner], max_turns: 1, summary: {by: chair, ask: The budget?}}}
        - {id: two, chat: {topic: Design, members: [coder], max_turns: 1, carry: [one]}}
        - {id: three, chat: {topic: Tests, members: [tester], max_turns: 1, carry: [one, two]}}
        """)
    )
    assert ended.outputs["one"][-1] == {"role": "chair", "text": "Budget: 40.", "kind": "summary"}
    assert model.requests[-1].last.endswith("Tests\n\nWhat earlier work concluded:\n\nBudget: 40.\n\nUse SQLite.")


async def test_a_chat_that_a_review_returns_is_held_again_with_the_reasons(bench, model):
    model.script = by_role(plan=["Vague.", "Exact."], chair=[verdict("return", "Be exact."), verdict("approve")])
    ended = await bench.run(
        chats("- {id: talk, chat: {topic: t, members: [planner], max_turns: 1}, review: {by: chair}}")
    )
    assert (ended.outputs["talk"][0]["text"], "Be exact." in told(model, "plan")[1].last) == ("Exact.", True)


POOL = chat("""
    speaker: subscription
    max_turns: 4
    members:
      - {role: planner, listens: [topic], publishes: plan, to: [coder, chair]}
      - {role: coder, listens: [plan], publishes: code_written}
      - {role: tester, listens: [code_written, plan], publishes: review}
      - {role: chair, listens: [review], sees: [plan]}
""")


async def test_each_pending_message_is_handled_once_across_any_restart_and_seen_only_by_its_audience(bench, model):
    model.script = lambda request: f"<{asked(request)}>"
    ended = await bench.survives_every_crash(POOL)
    assert (speakers(ended), ending(bench)) == (["planner", "coder", "tester", "chair"], "all_handled")
    assert ended.outputs["talk"][0] == {"role": "planner", "text": "<plan>", "kind": "plan", "to": ["coder", "chair"]}
    seen = {
        (asked(request), verb)
        for request in model.requests
        for verb in ("plan", "code", "test")
        if f"<{verb}>" in request.text
    }
    assert seen == {("code", "plan"), ("test", "code"), ("chair", "plan"), ("chair", "test")}


async def test_two_pending_messages_get_a_turn_each_and_a_kind_can_depend_on_the_message(bench, model):
    model.script = by_role(plan="A", code=["B", "C"], test=["good", "bad", "good"])
    ended = await bench.run(
        chat("""
        speaker: subscription
        max_turns: 20
        members:
          - {role: planner, listens: [topic]}
          - {role: coder, listens: [topic, bad]}
          - {role: tester, listens: [planner, coder], publishes: "{{ conversation.last.text }}"}
        """)
    )
    assert speakers(ended) == ["planner", "coder", "tester", "tester", "coder", "tester"]
    assert [request.last.split("\n")[-1] for request in told(model, "test")] == ["planner: A", "coder: B", "coder: C"]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        (THREE + "speaker: random", "must be round_robin, subscription"),
        (THREE + "speaker: {by: chiar}", "Did you mean 'chair'"),
        (THREE + "first: chair", "'chair' is not a member"),
        (THREE + "transitions: {coder: [testr]}", "Did you mean 'tester'"),
        (THREE + "until: talk", "uses 'talk'"),
        (THREE + "max_turns: 0", "from 1 to 1,000"),
        (THREE + "speaker: subscription", "would never begin"),
        ("members: [{role: coder, listens: [topic]}]", "Add `speaker: subscription`"),
        ("members: [{role: coder, listens: [topic, cod]}]\nspeaker: subscription", "'cod' is not a kind"),
        ("members: [{role: coder, to: [nobody]}]", "'nobody' is not a member"),
        ("members: [coder, {role: tester, name: coder}]", "also called 'coder'"),
        ("members: [{executes: {languages: [python]}}]", "needs a `name`"),
        ("members: [{name: a, executes: {languages: [json]}}]", "'python', 'bash' or 'javascript'"),
        ("members: [{name: a, executes: {languages: [python]}}]\nstop: {by: [a]}", "not a member that is a role"),
        ("members: [{name: a, steps: [{id: b, text: '{{ c }}'}]}]", "members[0].steps[0].text"),
    ],
)
def test_a_fault_in_a_chat_is_named_before_it_runs(keys, fault):
    with pytest.raises(InvalidDocument) as invalid:
        parse_team(chat(keys))
    assert fault in str(invalid.value)


def test_a_team_may_still_call_something_conversation():
    steps = "- {id: conversation, text: hi}\n- {id: talk, chat: {topic: '{{ conversation }}', members: [coder]}}"
    assert [step.id for step in parse_team(chats(steps)).steps] == ["conversation", "talk"]
