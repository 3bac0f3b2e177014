"""One value is read from a delivery as its answer, however the team delivers."""

import pytest

from agents_runtime.evals import scoring
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.suite import Case
from agents_runtime.sandbox.bubblewrap import Bubblewrap


async def mark(expect, files, outputs=None, given=None, **more):
    answer = {"expect": expect, "run": "python main.py", **more}
    case = Case.model_validate({"id": "a", "goal": "g", "answer": answer, "files": given or {}})
    return await scoring.mark(case, {path: text.encode() for path, text in files.items()}, outputs or {}, Bubblewrap())


@pytest.mark.parametrize(
    ("expect", "right", "wrong"),
    [
        ("1204.5", ["1204.50", "The 3 rows come to $1,204.50.", "1204.5000000000002"], ["-1204.5", "1204.51", "1,204"]),
        (
            "8",
            ["8.0", "Total: 8", "**8**", "```\n8\n```\nOf 12."],
            ["18", "0.8", "a8", "8th", "7 8 9", "1.2.8", "8.5x"],
        ),
        ("-30", ["-$30", "It is -30.", "\N{MINUS SIGN}30"], ["30"]),
        ("9007199254740993", ["9007199254740993"], ["9007199254740992"]),
        ("b a", ["b a", 'The result is "b a".', "Working\nAnswer: `b a`"], ["c b a", "B A", "b a\nor a b", "not b a"]),
        ("it is: 007.", ["it is: 007."], ["007"]),
        ("007", ["007"], ["7"]),
    ],
)
async def test_a_statement_holds_one_answer(expect, right, wrong):
    marks = {text: await mark(expect, {"answer.txt": text}) for text in right + wrong}
    assert marks == dict.fromkeys(right, Mark.PASSED) | dict.fromkeys(wrong, Mark.WRONG_RESULT)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"REPORT.md": "# Report\n7\n## Answer\r\n\r\nIt is 8.\n## Moves\n9"}, Mark.PASSED),
        ({"answer.md": "7", "main.py": "print(8)"}, Mark.WRONG_RESULT),
        ({"no-answer.md": "# No answer\n\n8"}, Mark.NO_SOLUTION),
        ({"main.py": "print(8)\nraise SystemExit(1)"}, Mark.CRASHED),
        ({}, Mark.PASSED),
    ],
)
async def test_a_stated_answer_comes_before_a_program_and_both_before_what_was_said(files, expected):
    assert await mark("8", files, {"first": "7", "last": "8", "data": [9]}) is expected


async def test_the_cases_own_files_are_no_answer_and_a_program_has_a_time_limit():
    given = {"answer.md": "8", "main.py": "print(8)"}
    assert await mark("8", given, given=given) is Mark.NO_SOLUTION
    assert await mark("8", {"main.py": "import time\ntime.sleep(60)"}, timeout_s=0.1) is Mark.TIMED_OUT
