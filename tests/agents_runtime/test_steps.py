import asyncio
import json

import pytest

from agents_runtime.effects.limits import RunLimits
from agents_runtime.testing.model_server import Answer
from tests.support.teams import team, verdict

CHECKED = "- id: code\n  role: writer\n  ask: write it\n  writes: a.py\n  check: {run: python a.py, rounds: 2}\n"
REVIEWED = "  review: {by: critic, rounds: 1}\n"


async def test_the_core_of_the_format(bench, model):
    model.script = lambda request: (
        '{"file": "app.txt"}' if "Name the file" in request.last else f"re {request.last[:9]}"
    )
    ended = await bench.run(
        team("""
        - {id: plan, role: critic, ask: Name the file, returns: {type: object, required: [file]}}
        - {id: code, role: writer, ask: "Write {{ plan.file }}", writes: "{{ plan.file }}"}
        - id: both
          parallel:
            - {id: readme, role: writer, ask: "Describe: {{ code }}", writes: README.md}
            - {id: slogan, role: critic, ask: "Slogan {{ goal }}"}
        - {id: talk, chat: {members: [critic, writer], topic: "{{ slogan }}", speaker: round_robin, max_turns: 3}}
        """)
    )
    assert (ended.status, ended.stop_reason, ended.verdict) == ("succeeded", "completed", "unchecked")
    assert bench.files == {"app.txt": "re Write app", "README.md": "re Describe:"}
    assert ended.outputs["both"] == {"readme": "re Describe:", "slogan": "re Slogan a"}
    assert [turn["role"] for turn in ended.outputs["talk"]] == ["critic", "writer", "critic"]
    assert [message["role"] for message in model.requests[-1].body["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert (len(model.requests), ended.spent_micros) == (7, 7 * 200)


async def test_prompts_are_in_the_journal_once_and_in_no_event(bench, model):
    model.script = lambda _: "fine"
    await bench.run(team("- {id: a, role: writer, ask: a secret}\n- {id: b, role: writer, ask: a secret}"))
    assert "secret" not in "".join(entry.event.model_dump_json() for entry in bench.journal.entries)
    assert "".join(entry.model_dump_json() for entry in bench.journal.entries[1:]).count("a secret") == 1


@pytest.mark.parametrize(("at_once", "seen"), [(1, ["0", "1", "2"]), (3, ["0", "0", "0"])])
async def test_for_each_sees_earlier_files_only_when_it_runs_in_turn(bench, model, at_once, seen):
    model.replies('["a", "b", "c"]')
    ended = await bench.run(
        team(f"""
        - {{id: names, role: writer, ask: list, returns: {{type: array}}}}
        - id: each
          for_each: names
          as: name
          at_once: {at_once}
          steps: [{{id: one, text: "{{{{ files | length }}}}", writes: "{{{{ name }}}}.txt"}}]
        """)
    )
    assert ended.outputs["each"] == seen
    assert list(bench.files) == ["a.txt", "b.txt", "c.txt"]


async def test_branches_that_write_one_file_differently_are_an_error(bench):
    ended = await bench.run(team("- {id: p, parallel: [{id: a, text: A, writes: f}, {id: b, text: B, writes: f}]}"))
    assert (ended.stop_reason, bench.files) == ("file_conflict", {"f": "A\n"})


async def test_a_skipped_step_calls_nothing(bench):
    ended = await bench.run(team('- {id: a, when: goal == "x", role: writer, ask: hi}\n- {id: b, text: "[{{ a }}]"}'))
    assert ended.outputs == {"a": None, "b": "[]"}


async def test_a_checks_output_goes_back_for_repair(bench, model):
    model.replies("print(nmae)", "print('fixed')")
    ended = await bench.run(team(CHECKED))
    assert (ended.status, bench.files) == ("succeeded", {"a.py": "print('fixed')"})
    assert [check.passed for check in bench.events("check") if check.step == "code"] == [False, True]
    assert "NameError" in model.requests[1].last
    assert "print(nmae)" in model.requests[1].body["messages"][2]["content"]


async def test_rounds_are_bounded_and_a_stalled_repair_starts_afresh(bench, model):
    model.script = lambda _: "print(nmae)"
    ended = await bench.run(team(CHECKED))
    assert (ended.status, ended.stop_reason, list(bench.files)) == ("failed", "check_failed", ["a.py"])
    assert [len(request.body["messages"]) for request in model.requests] == [2, 4, 2]


async def test_a_review_returns_work_with_reasons(bench, model):
    model.replies("print(1)", verdict("return", "Print two."), "print(2)", verdict("approve"))
    await bench.run(team(CHECKED + REVIEWED))
    assert bench.files == {"a.py": "print(2)"}
    assert "print(1)" in model.requests[1].last
    assert "Print two." in model.requests[2].last
    reviews = [(each.reviewer, each.round, each.verdict, each.reasons) for each in bench.events("review")]
    assert reviews == [("The critic", 1, "returned", ["Print two."]), ("The critic", 2, "approved", [])]


async def test_a_revision_never_trades_working_code_for_broken(bench, model):
    model.replies("print(1)", verdict("return", "No."), "broken", "broken", "broken")
    ended = await bench.run(team(CHECKED + REVIEWED))
    assert (ended.stop_reason, bench.files, ended.outputs) == (
        "review_rejected",
        {"a.py": "print(1)"},
        {"code": "print(1)"},
    )


@pytest.mark.parametrize(("keep", "kept"), [("last", "two"), ("first", "one")])
async def test_a_gate_can_let_the_run_go_on(bench, model, keep, kept):
    model.replies("one", "two")
    gate = f"{{run: 'false', rounds: 1, otherwise: continue, keep: {keep}}}"
    ended = await bench.run(team(f"- {{id: a, role: writer, ask: hi, check: {gate}}}"))
    assert (ended.status, ended.outputs) == ("succeeded", {"a": kept})
    assert "did not pass its check" in bench.events("notice")[0].text


async def test_repair_steps_run_instead_of_the_step(bench, model):
    model.replies("print('mended')")
    ended = await bench.run(
        team("""
        - id: draft
          text: exit('out of order')
          writes: a.py
          check: {run: python a.py}
          repair: [{id: fix, role: writer, ask: "{{ feedback }}", writes: a.py}]
        """)
    )
    assert (ended.status, bench.files) == ("succeeded", {"a.py": "print('mended')"})
    assert "out of order" in model.requests[0].last


async def test_a_step_that_retries_afresh_is_asked_the_same_again(bench, model):
    model.replies("exit(1)", "pass")
    await bench.run(team(CHECKED + "  retry: afresh"))
    assert model.requests[0].body == model.requests[1].body


@pytest.mark.parametrize(
    "command", ["echo {{ goal }}", 'echo "{{ goal }}"', "echo '{{ goal }}'", "f() { echo {{ goal }}; }; f other"]
)
async def test_text_stays_text_in_a_command(bench, command):
    goal = "'  *; echo $(id -u) `id -u` \"; exit 1 #"
    ended = await bench.run(team(f"- id: said\n  run: {command}"), goal=goal)
    assert ended.outputs["said"] == {"passed": True, "output": goal}


async def test_a_program_that_wants_input_or_prints_junk_does_not_fail_the_run(bench):
    ended = await bench.run(
        team("""
        - {id: waits, run: python -c 'input()'}
        - {id: typed, run: python -c 'print(input())', stdin: "{{ goal }}"}
        - {id: junk, run: printf 'a\\0b\\377'}
        """)
    )
    assert "waited for keyboard input" in ended.outputs["waits"]["output"]
    assert (ended.outputs["typed"]["output"], ended.outputs["junk"]["output"]) == ("a goal", "a\0b\ufffd")


@pytest.mark.parametrize("bad", [Answer(""), Answer("print(", truncated=True)])
async def test_an_empty_or_cut_reply_is_asked_for_again_and_never_saved(bench, model, bad):
    model.script = lambda _: bad
    ended = await bench.run(team(CHECKED + REVIEWED))
    assert (ended.stop_reason, ended.files, len(model.requests)) == ("unusable_reply", {}, 3)
    assert "could not be used" in model.requests[1].last


@pytest.mark.parametrize("name", ["../out.py", "/tmp/out.py", "lib"])
async def test_the_writer_is_told_of_a_bad_file_name_and_the_run_goes_on(bench, model, name):
    model.replies("`good.py`", "pass")
    steps = '- {id: a, text: x, writes: lib/a.py}\n- {id: b, role: writer, ask: hi, writes: "{{ goal }}"}'
    await bench.run(team(steps), goal=name)
    assert list(bench.files) == ["good.py", "lib/a.py"]
    assert name in model.requests[0].last


async def test_a_prompt_too_long_for_the_model_is_not_sent_and_the_files_stay(bench, model):
    bench.configure(context_tokens=1024)
    ended = await bench.run(
        team('- {id: a, text: x, writes: f}\n- {id: b, role: writer, ask: "{{ goal }}"}'), goal="x" * 4000
    )
    assert (ended.stop_reason, list(ended.files), model.requests) == ("context_overflow", ["f"], [])


async def test_a_long_chat_keeps_its_topic_and_latest_turn(bench, model):
    bench.configure(context_tokens=2048)
    model.script = lambda _: f"turn {len(model.requests)} " + "words " * 100
    ended = await bench.run(team("- {id: c, chat: {members: [writer, critic], topic: the topic, max_turns: 20}}"))
    last = model.requests[-1].text
    assert (ended.status, "the topic" in last, "turn 19 " in last, "turn 1 " in last) == (
        "succeeded",
        True,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ('- {id: a, text: "{{ goal.absent }}"}', "template_error"),
        ("- {id: a, for_each: goal, steps: [{id: b, text: x}]}", "template_error"),
        (f'- {{id: a, for_each: "{json.dumps([0] * 201)}", steps: [{{id: b, text: x}}]}}', "limit_reached"),
        (f'- {{id: a, for_each: "{json.dumps([0] * 20)}", steps: [{{id: b, text: x}}]}}', "limit_reached"),
    ],
    ids=range(4),
)
async def test_a_faulty_team_ends_with_a_named_reason(bench, steps, reason):
    bench.limits = RunLimits(steps=10)
    assert (await bench.run(team(steps))).stop_reason == reason


@pytest.mark.parametrize(
    ("accept", "result"), [("grep -q ok f", ("succeeded", "verified")), ("false", ("failed", "failed"))]
)
async def test_the_buyers_check_decides_the_verdict_and_is_hidden(bench, model, accept, result):
    model.replies("ok")
    ended = await bench.run(team("- {id: a, role: writer, ask: hi, writes: f}"), accept=accept)
    assert (ended.status, ended.verdict) == result
    assert accept not in model.requests[0].text


async def test_a_waived_check_does_not_waive_the_review(bench, model):
    model.replies(verdict("return", "No."))
    gates = "check: {run: 'false', rounds: 0, otherwise: continue}, review: {by: critic, rounds: 0}"
    assert (await bench.run(team(f"- {{id: a, text: x, {gates}}}"))).stop_reason == "review_rejected"


async def test_a_file_of_a_rejected_version_is_not_delivered(bench, model):
    model.replies("old.py", verdict("return", "Rename it."), "new.py", verdict("approve"))
    inner = '[{id: name, role: writer, ask: hi}, {id: file, text: x, writes: "{{ name }}"}]'
    assert list((await bench.run(team(f"- {{id: a, steps: {inner}, review: {{by: critic}}}}"))).files) == ["new.py"]


async def test_half_a_surrogate_pair_in_a_template_is_replaced(bench):
    assert (await bench.run(team("- id: a\n  text: |\n    {{ '\\ud83d' }}"))).outputs == {"a": "\ufffd"}


async def test_stop_reaches_steps_that_wait_for_nothing(bench):
    asyncio.get_running_loop().call_soon(bench.halt.stop)
    assert (await bench.run(team("- {id: a, text: x}\n- {id: b, text: x}"))).status == "stopped"


async def test_an_unchanged_revision_is_a_stall_even_when_the_objection_is_new(bench, model):
    model.replies(
        "same", verdict("return", "Too long."), "same", verdict("return", "Wrong tone."), "new", verdict("approve")
    )
    await bench.run(team("- {id: a, role: writer, ask: hi, review: {by: critic}}"))
    assert [len(request.body["messages"]) for request in model.requests[::2]] == [2, 4, 2]
