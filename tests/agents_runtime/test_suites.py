"""Suites are read as they are published, and their results add up to honest figures."""

import gzip
import json

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.evals import figures, reading
from agents_runtime.evals.attempts import Result
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.statistics import Difference, interval
from agents_runtime.evals.summary import summarise
from tests.support.suites import CANARY, as_human_eval, problem

LINES = as_human_eval()
MBPP = {
    "task_id": 7,
    "prompt": "Write a function to list the digits.",
    "code": "def helper(): pass\ndef digits(n): pass",
    "test_imports": ["import math"],
    "test_list": ["assert set(digits(12)) == {1, 2}", f"assert digits({CANARY})"],
}
OWN = "name: mine\ncases:\n  - {id: a, goal: g, function: {name: f, tests: assert f()}}\n"
SKILL = "{name: f, description: d, parameters: {n: integer}, code: c, examples: {1: 1, 2: 2, 3: 3}}"


def parse(raw):
    return reading.parse_suite(raw.encode() if isinstance(raw, str) else raw, source="suite")


@pytest.mark.parametrize(
    "raw",
    [
        gzip.compress(LINES),
        b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
        LINES.decode().encode("utf-16"),
        json.dumps([problem(factor) for factor in (2, 3, 4)], indent=2),
    ],
    ids=["gzip", "windows", "utf-16", "list"],
)
def test_human_eval_is_one_suite_however_it_is_saved(raw):
    suite = parse(raw)
    assert (suite.name, [case.id for case in suite.cases]) == ("humaneval", ["Own/2", "Own/3", "Own/4"])
    assert suite.digest == parse(LINES).digest != parse(as_human_eval((2, 3))).digest
    assert not any(CANARY in case.goal or "return" in case.goal for case in suite.cases)


def test_mbpp_shows_its_first_assert_and_hides_the_rest():
    (case,) = parse(json.dumps([MBPP])).cases
    assert "import math\nassert set(digits(12)) == {1, 2}" in case.goal
    assert (case.id, case.function.name, CANARY in case.goal) == ("MBPP/7", "digits", False)
    assert CANARY in case.function.tests


def test_an_mbpp_assert_gets_the_module_that_only_the_reference_imports():
    code, asserts = "import sys \nimport re\nimport math\ndef size(n): pass", ["assert size(math.e) == sys.maxsize"] * 2
    (case,) = parse(json.dumps([{**MBPP, "code": code, "test_list": asserts}])).cases
    assert case.function.given == "import math\nimport sys"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (gzip.compress(LINES)[:-9], "damaged gzip"),
        (gzip.compress(b" " * (reading.MAX_BYTES + 1)), "larger than 8 MiB"),
        (LINES + b'{"task_id": ', "suite:4: is not valid JSON"),
        (LINES + b'{"task_id": "x"}', "suite:4: problem 4: `prompt` is missing"),
        (LINES * 2, "2 cases with the id"),
        (b"\xff\xfa\xfb\xfc", "not UTF-8"),
        ("[]", "has 0 problems"),
        ("[1]", "must be a JSON object"),
        ('[{"task_id": 1}]', "neither HumanEval"),
        (json.dumps([{**MBPP, "test_list": ["assert digits(1)"]}]), "two asserts"),
        (json.dumps([{**MBPP, "prompt": " "}]), "`prompt` is empty"),
        (LINES.replace(b"def times_3", b"def\\u00a0times_3"), "suite:2: .*given: is not valid Python, at its line 1"),
        (b"// exported\n" + LINES, "Remove the // comment"),
        (OWN.replace("assert f()", "'f() # assert'"), "asserts nothing"),
        (OWN.replace("f()", "f("), "tests: is not valid Python"),
        (OWN.replace("f()", "g()"), "never call f"),
        (OWN.replace("mine", "My suite"), "lower-case letters"),
        (OWN.replace("id: a", "id: ' '"), "must not be empty"),
        (OWN + 'title: "a\\u202eb"', "one line of printable text"),
        ("name: mine\ncases: [{id: a, goal: g, answer: {expect: 1\u00a0km}}]", "no answer would match"),
        (OWN.replace("goal: g", "goal: g, files: {../x: y}"), "files"),
        ("name: mine\ncases: [{id: a, goal: g, answer: {expect: ' '}}]", "is blank"),
        (OWN.replace("goal: g", f"goal: g, skills: [{SKILL.replace(', 3: 3', '')}]"), "needs 3 different tests"),
        (OWN.replace("goal: g", f"goal: g, skills: [{SKILL}, {SKILL}]"), "two skills with one name"),
        ("name: mine\ncases: [{id: a, goal: g}]", "exactly one of these keys"),
        (OWN + "  - {id: b, goal: g, rubric: {criteria: [c], reference: r}}", "Make two suites"),
        ("name: mine\ncases: [{id: a, goal: g, rubric: {criteria: [c], reference: ' '}}]", "from 1 to 8,000"),
        ("name: mine\ncases: [{id: a, goal: g, rubric: {criteria: [' '], reference: r}}]", "what good work does"),
    ],
    ids=lambda each: each[:24] if isinstance(each, str) else "",
)
def test_a_bad_suite_is_refused_with_its_cause(raw, cause):
    with pytest.raises(BadInput, match=cause):
        parse(raw)


def test_what_people_and_their_tools_write_is_read_as_they_meant_it():
    title = "Art\N{NO-BREAK SPACE}\N{WOMAN}\N{ZERO WIDTH JOINER}\N{ARTIST PALETTE}"
    suite = parse(f"{OWN}title: {title}\nsummary: >\n  Two\n  lines.\n")
    assert (suite.title, suite.summary) == (title, "Two lines.")
    assert parse(json.dumps([{**MBPP, "task_id": 7.0}])).cases[0].id == "MBPP/7"
    own = {"name": "own", "cases": [{"id": "a", "goal": "g", "files": {"task_id": "1"}, "answer": {"expect": 1}}]}
    assert parse(json.dumps(own)).name == "own"


def test_a_sample_is_the_first_case_and_each_nth_after():
    sample = parse(as_human_eval(range(10))).sample(every=4, limit=2)
    assert [case.id for case in sample.cases] == ["Own/0", "Own/4"]


@pytest.mark.parametrize(
    ("passed", "total", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)]
)
def test_intervals_are_those_of_newcombes_worked_examples(passed, total, low, high):
    assert interval(passed, total) == pytest.approx((low, high), abs=5e-5)


def result(case, is_passed, **more):
    return Result(case=case, mark=Mark.PASSED if is_passed else Mark.WRONG_RESULT, **more)


def test_teams_are_compared_only_on_cases_that_both_tried():
    one = [result("a", True), result("b", False), result("c", True), result("d", True)]
    assert Difference.between(one, [result("a", False), result("b", True), result("c", True)]) == Difference(1, 1)
    assert [Difference(*each).p_value for each in ((0, 0), (5, 0), (1, 9))] == [1, 1 / 16, 22 / 1024]


def test_failures_are_paid_for_too_and_what_is_unknown_is_not_shown():
    suite = parse(LINES)
    failed = result("Own/3", False, spent_micros=300_000, failing_drafts=4, caught_by_checks=2, caught_by_review=1)
    shown = figures.of(summarise(suite, [result("Own/2", True, spent_micros=200_000), failed]))
    assert (shown["Passed"], shown["Cost per success"]) == ("1 of 2 (50%)", "$0.50")
    assert (shown["Failing drafts caught"], shown["Leverage (an estimate)"]) == ("3 of 4 (75%)", "10 times")
    assert "Cost per success" not in figures.of(summarise(suite, [failed]))
    assert "Leverage (an estimate)" not in figures.of(summarise(parse(OWN), [result("a", True, spent_micros=1)]))
    assert figures.of(summarise(suite, [])) == {}
