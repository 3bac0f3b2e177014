"""The member of a chat that runs code, in the real sandbox. Every reply is scripted."""

import pytest

from agents_runtime import teams
from agents_runtime.language import snippets
from tests.support.chats import block, chat, ending, marks, speakers


def pair(turns, execution="keeps: main.py", more=""):
    runner = f"{{name: runner, executes: {{languages: [python, bash], {execution}}}}}"
    return chat(f"members: [coder, {runner}]\nstop: {{by: [coder]}}\nmax_turns: {turns}\n{more}")


def results(ended):
    return [turn for turn in ended.outputs["talk"] if "passed" in turn]


async def test_failing_code_goes_back_and_working_code_is_delivered_across_any_restart(bench, model):
    working = "open('out.csv', 'w').write('1,2'); open('ju' + 'nk', 'w'); print(6 * 7)"

    def script(request):
        if "42" in request.last:
            return "It is 42.\nTERMINATE"
        return block(working if "NameError" in request.last else "print(answer)")

    model.script = script
    ended = await bench.survives_every_crash(pair(9))
    assert [turn["passed"] for turn in results(ended)] == [False, True]
    assert (bench.files, ending(bench)) == ({"main.py": f"{working}\n", "out.csv": "1,2"}, "signal")
    assert len([event for event in bench.events("check") if event.step == "talk"]) == 2


async def test_a_program_that_wants_a_keypress_ends_at_once_and_the_coder_is_told(bench, model):
    model.replies(block('name = input("Player name: ")\nprint(name)'), "TERMINATE")
    await bench.run(pair(3))
    assert ("waited for keyboard input" in model.requests[1].last, bench.files) == (True, {})


async def test_a_program_that_never_ends_is_ended_and_the_chat_goes_on(bench, model):
    model.replies(block('import time\nwhile True:\n    print("tick" * 900); time.sleep(0.1)'), "TERMINATE")
    await bench.run(pair(3, "timeout_s: 2"))
    heard = model.requests[1].last
    assert ("ticktick" in heard, "limit on time" in heard, len(heard) < 2_200) == (True, True, True)
    assert ending(bench) == "signal"


@pytest.mark.parametrize("label", ["json", "javascript", ""])
async def test_only_the_allowed_languages_are_run(bench, model, label):
    model.replies("Final counts:\n" + block('{"apples": 4}', label))
    ended = await bench.run(pair(2))
    assert (bench.events("check"), results(ended)[0]["passed"], bench.files) == ([], None, {})


async def test_an_agent_that_keeps_running_one_script_is_stopped_and_its_files_are_delivered(bench, model):
    script = "# filename: summary.py\nimport time\nprint('done at', time.time_ns())"
    again = block("python summary.py", "bash")
    model.script = lambda _: f"Try {len(model.requests)}:\n{again}" if model.requests[1:] else block(script)
    ended = await bench.run(pair(100))
    assert (ending(bench), len(model.requests), ended.status) == ("no_progress", 4, "succeeded")
    assert bench.files == {"summary.py": f"{script}\n"}


async def test_neither_a_programs_output_nor_a_message_with_code_to_run_ends_the_chat(bench, model):
    model.replies(block("print('TERMINATE')") + "TERMINATE", "More to do.")
    ended = await bench.run(pair(3, "timeout_s: 30"))
    assert (results(ended)[0]["text"].endswith("\nTERMINATE"), ending(bench)) == (True, "max_turns")
    assert bench.files == {}


async def test_working_code_is_not_replaced_by_a_failure_a_trial_or_a_placeholder(bench, model):
    program = "def add(a, b):\n    return a + b"
    model.replies(
        block(program),
        "Now test main.py:\n" + block("from main import add\nprint(add(1, 2))"),
        block("# the rest of the code is unchanged\nprint(1)"),
        block("raise SystemExit(3)"),
        block("echo fine", "bash"),
    )
    ended = await bench.run(pair(10))
    assert [turn["passed"] for turn in results(ended)] == [True, True, False, False, True]
    assert bench.files == {"main.py": f"{program}\n"}
    assert "still fails: main.py" in results(ended)[-1]["text"]


async def test_a_file_is_delivered_once_the_fault_in_another_is_mended(bench, model):
    app = "**app.py**\n" + block("import rates\nprint(rates.TAX, open('data.json').read())")
    model.replies(
        app + "`rates.py`:\n" + block("VAT = 2") + "data.json:\n" + block("[1]", "json"),
        block("# filename: ../rates.py\nTAX = 1"),
        block("# rates.py\nTAX = 2"),
    )
    ended = await bench.run(pair(6))
    assert [turn["passed"] for turn in results(ended)] == [False, False, True]
    assert "outside the project" in results(ended)[1]["text"]
    assert sorted(bench.files) == ["app.py", "data.json", "rates.py"]


async def test_a_draft_that_failed_does_not_hide_a_file_that_another_member_then_wrote(bench, model):
    model.replies(block("raise SystemExit(1)"))
    mend = '{name: mender, steps: [{id: mend, text: "print(7)", writes: main.py}, {id: ask, text: "{{ goal }}"}]}'
    runs = "executes: {languages: [python], keeps: main.py}"
    members = f"members: [coder, {{name: one, {runs}}}, {mend}, {{name: two, {runs}}}]"
    ended = await bench.run(chat(f"{members}\nmax_turns: 4"), goal=block("import main"))
    assert ([turn["passed"] for turn in results(ended)], bench.files) == ([False, True], {"main.py": "print(7)\n"})


async def test_a_message_with_too_many_blocks_is_not_run_in_part(bench, model):
    model.replies(block("print(1)") * 21)
    ended = await bench.run(pair(2))
    assert ("20 blocks" in results(ended)[0]["text"], bench.events("check")) == (True, [])


async def test_a_chair_is_not_offered_the_runner_when_there_is_nothing_to_run(bench, model):
    model.replies(block("print(1)"), "runner")
    ended = await bench.run(pair(3, more="speaker: {by: chair}\nuntil: conversation.last.passed"))
    assert speakers(ended) == ["coder", "runner"]
    assert [each["by"] for each in marks(bench, "speaker_chosen")] == ["only", "model"]


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (block("a = 1") + "Then:\n" + block("print(a)", "py"), [("", "python")]),
        ("2. `server.py` (starts the app):\n" + block("x"), [("server.py", "python")]),
        (block("x", "python title=src/a.py"), [("src/a.py", "python")]),
        ("```python\r\n# a.py\r\nx\r\n```\r\n", [("a.py", "python")]),
        ("Run main.py like this:\n" + block("python main.py", "sh"), [("", "bash")]),
        ("The output of main.py:\n" + block("3", "text"), []),
        ("Unlike a.py and b.py:\n" + block("x"), [("", "python")]),
        ("Here is the Node.js code:\n" + block("x", "js"), []),
        ("```python\nprint('cut o", []),
    ],
)
def test_the_code_in_a_message_and_its_names(message, found):
    assert [(each.name, each.language) for each in snippets.find(message, ["python", "bash"])] == found


async def test_pair_coder_ends_when_a_coder_whose_code_ran_has_no_more(bench, model):
    model.replies(block("print(6 * 7)"), "The answer is 42.")
    ended = await bench.run(teams.built_in("pair-coder").text)
    assert (ended.status, ending(bench), sorted(bench.files)) == ("succeeded", "until", ["CONVERSATION.md", "main.py"])
    assert ["FINISHED" in request.text for request in model.requests] == [False, True]


async def test_pair_coder_does_not_claim_success_when_no_code_ever_ran(bench, model):
    model.script = lambda _: block("print(answer)")
    ended = await bench.run(teams.built_in("pair-coder").text, inputs={"size": "smallest"})
    assert (ended.stop_reason, list(bench.files)) == ("gave_up", ["CONVERSATION.md"])
    assert "No program ran" in bench.files["CONVERSATION.md"]
