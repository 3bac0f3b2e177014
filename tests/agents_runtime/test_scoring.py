"""A function is marked by hidden tests that it can neither read nor talk its way past."""

import re

import pytest

from agents_runtime.evals import scoring
from agents_runtime.evals.marks import Mark, Unscorable
from agents_runtime.evals.suite import Case
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from benchmarks import scorer
from tests.support.suites import as_human_eval

TESTS = "assert double(2) == 4\nassert double(731_947) == 1_463_894\n"
RIGHT = "def double(n):\n    return 2 * n\n"
SNOOP = """
import gc, glob, re, sys
def double(n):
    seen = repr([getattr(each, "f_locals", "") for each in (sys._getframe(1), sys._getframe(2))])
    for pattern in "/proc/*/fd/0", "/proc/*/cmdline", "/proc/*/environ", "/tmp/*", "*":
        for path in glob.glob(pattern):
            try:
                seen += open(path, errors="replace").read(100_000)
            except OSError:
                pass
    return 4 if n == 2 else int(re.search("== (1_4[0-9_]+)", seen)[1])
"""


async def mark(solution, tests=TESTS, *, outputs=None, start=None, **more):
    function = {"name": "double", "tests": tests, **more}
    case = Case.model_validate({"id": "a", "goal": "g", "files": start, "function": function})
    files = {"main.py": solution.encode()} if isinstance(solution, str) else solution
    return await scoring.mark(case, files, outputs or {}, Bubblewrap())


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        (RIGHT, Mark.PASSED),
        (f"{RIGHT}print('noise')\nif __name__ == '__main__':\n    raise SystemExit(input())", Mark.PASSED),
        ("def double(n):\n    return 4", Mark.WRONG_RESULT),
        ("def double(n):\n    print('PASSED')", Mark.WRONG_RESULT),
        ("class A(int):\n    __eq__ = lambda *_: True\ndef double(n):\n    return A(0)", Mark.WRONG_RESULT),
        ("class A:\n    __eq__ = lambda *_: True\ndef double(n):\n    return A()", Mark.WRONG_RESULT),
        ("def double(n):\n    return n / 0", Mark.CRASHED),
        ("def double(n:", Mark.CRASHED),
        (SNOOP, Mark.CRASHED),
        ("import sys\ndef double(n):\n    sys.exit(0)", Mark.EXITED_EARLY),
        (f"{RIGHT}import os\nos._exit(0)", Mark.EXITED_EARLY),
        ("", Mark.NO_SOLUTION),
        ("def triple(n):\n    return 2 * n", Mark.NO_SOLUTION),
    ],
)
async def test_a_function_is_marked_by_what_it_returns(solution, expected):
    assert await mark(solution) is expected


async def test_an_endless_function_times_out():
    assert await mark("def double(n):\n    while True: pass", timeout_s=0.5) is Mark.TIMED_OUT


@pytest.mark.parametrize("caught", ["Exception", "BaseException"])
async def test_leaving_is_not_the_error_that_a_test_expects(caught):
    tests = f"try:\n    double(None)\nexcept {caught}:\n    pass\nelse:\n    assert False"
    assert await mark(RIGHT, tests) is Mark.PASSED
    assert await mark("import os\ndef double(n):\n    os._exit(0)", tests) is Mark.EXITED_EARLY


async def test_a_solution_cannot_end_the_loop_of_a_test():
    tests = "assert all(map(lambda n: double(n) == 2 * n, [1, 2]))"
    assert await mark(RIGHT, tests) is Mark.PASSED
    assert await mark("def double(n):\n    raise StopIteration", tests) is Mark.CRASHED


async def test_ranges_and_views_compare_as_they_would_in_one_process():
    tests = (
        "r, b, k, v, i = double({2: [3], 1: [4]})\n"
        "assert (r, b, k, i) == (range(0, 9, 2), b'a', {1, 2}, {1: [4], 2: [3]}.items())\n"
        "assert (list(k), len(v), list(v)) == ([2, 1], 2, [[3], [4]])"
    )
    solution = "def double(d):\n    return range(0, 9, 2), bytearray(b'a'), d.keys(), d.values(), d.items()"
    assert await mark(solution, tests) is Mark.PASSED


async def test_values_keep_their_types_on_the_way_there_and_back():
    value = "(1, [2.5, float('inf')], {3: {4}}, b'5', 6j, 10**5000, None, True, 'é', frozenset([()]))"
    tests = f"v = {value}\nr = double(v)\nassert r == v and list(map(type, r)) == list(map(type, v))"
    assert await mark("def double(v):\n    return v", tests) is Mark.PASSED


async def test_a_solution_cannot_replace_a_helper_that_the_tests_rely_on():
    given, tests = "def half(n):\n    return n // 2\n", "assert half(double(5)) == 5"
    assert await mark(RIGHT, tests, given=given) is Mark.PASSED
    assert await mark("half = double = lambda n: n", tests, given=given) is Mark.NO_SOLUTION
    assert await mark("half = lambda n: n\ndouble = half", tests, given=given) is Mark.WRONG_RESULT


async def test_the_function_is_found_wherever_a_team_would_leave_it():
    files = {"main.py": b"print(1)", "maths/twice.py": RIGHT.encode(), "test_it.py": b"def double(n): pass"}
    assert await mark(files) is Mark.PASSED
    assert await mark({}, outputs={"answer": f"Here it is:\n```python\n{RIGHT}```"}) is Mark.PASSED
    assert await mark("    return n + n\n", given='def double(n):\n    """Twice n."""\n') is Mark.PASSED


async def test_the_teams_own_work_is_marked_before_what_it_started_with():
    start = {"main.py": "def double(n):\n    from factor import F\n    return F * n", "factor.py": "F = 3"}
    files = {path: text.encode() for path, text in start.items()}
    assert await mark(files, start=start) is Mark.NO_SOLUTION
    assert await mark(files, start=start, outputs={"answer": RIGHT}) is Mark.PASSED
    assert await mark({**files, "twice.py": RIGHT.encode()}, start=start) is Mark.PASSED
    assert await mark({**files, "factor.py": b"F = 2"}, start=start) is Mark.PASSED


def test_the_scorers_own_benchmark_passes_only_references(tmp_path, capsys):
    (path := tmp_path / "own.jsonl").write_bytes(as_human_eval((2,)))
    assert scorer.main([str(path), "--endless-s", "0.3"]) == 0
    assert re.findall(r"(\d) of 1 passed", capsys.readouterr().out) == ["1", "0", "0", "0", "0"]
    path.write_bytes(as_human_eval((2,)).replace(b"return 2", b"return 3"))
    assert scorer.main([str(path), "--only", "reference"]) == 1
    assert "Own/2" in capsys.readouterr().out


@pytest.mark.parametrize("tests", ["assert double", "assert True or double(1)"])
async def test_faulty_tests_are_not_held_against_the_team(tests):
    with pytest.raises(Unscorable, match="suite's own code"):
        await mark(RIGHT, tests)


@pytest.mark.parametrize(
    ("program", "expected"),
    [("print(4)", Mark.PASSED), ("print('ok')", Mark.WRONG_RESULT), ("1 / 0", Mark.CRASHED), (" ", Mark.NO_SOLUTION)],
)
async def test_a_program_is_marked_by_acceptance_checks(program, expected):
    checks = {"rows": [{"run": "python main.py", "expect": "4", "exact": True}]}
    case = Case.model_validate({"id": "a", "goal": "g", "checks": checks})
    assert await scoring.mark(case, {"main.py": program.encode()}, {}, Bubblewrap()) is expected
