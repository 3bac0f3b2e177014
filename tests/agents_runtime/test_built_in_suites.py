"""Each built-in case can be passed, and not by a delivery that only looks like one."""

import json
import re

import pytest

from agents_runtime.evals import attempts, reading, scoring
from agents_runtime.evals.marks import Mark
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from tests.support import tool_solutions

TOOL_MAKING = reading.built_in("tool-making").cases
LEAVES = "raise SystemExit(0)"
BOASTS = "print('Success! All tests passed.')"


def each_of(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.id)


async def mark(case, made):
    files = {**attempts.starting_files(case), **{path: text.encode() for path, text in made.items()}}
    return await scoring.mark(case, files, {}, Bubblewrap())


def defined(code, name):
    exec(code, names := {})
    return names[name]


@pytest.mark.parametrize("name", reading.built_in_names())
def test_a_suite_has_its_files_name_and_states_a_persons_effort(name):
    suite = reading.built_in(name)
    assert (suite.name, bool(suite.title), bool(suite.summary)) == (name, True, True)
    assert all(map(suite.effort_micros, suite.cases))


@each_of(TOOL_MAKING)
async def test_a_question_is_answered_by_the_right_tool_and_by_no_pretence(case):
    assert await mark(case, {"main.py": tool_solutions.program_for(case)}) is Mark.PASSED
    assert await mark(case, {}) is await mark(case, {"main.py": ""}) is Mark.NO_SOLUTION
    for pretence in {"main.py": LEAVES}, {"main.py": BOASTS}, {"answer.md": "Success!"}, {"answer.md": case.goal}:
        assert await mark(case, pretence) is Mark.WRONG_RESULT


@each_of([case for case in reading.built_in("build-me").cases if case.checks.rows])
async def test_a_request_is_not_met_by_leaving_or_boasting(case):
    for python, node in (LEAVES, "process.exit(0)"), (BOASTS, "console.log('Success!')"):
        assert await mark(case, {"main.py": python, "main.js": node}) is Mark.WRONG_RESULT


@each_of(TOOL_MAKING)
def test_a_goals_examples_are_true_and_do_not_give_its_answer_away(case):
    solve = defined(tool_solutions.function_for(case), "solve")
    examples = re.findall(r"^(.+) -> (.+)$", case.goal, re.MULTILINE)
    assert len(examples) == 3
    for given, expected in examples:
        assert str(solve(json.loads(given) if case.series else given)) == expected != case.answer.expect
    if case.series:
        assert case.files["data.csv"] in case.goal
        assert case.goal.endswith(f"prints `{solve(case.files['example.csv'])}`.")


@each_of([case for case in TOOL_MAKING if case.skills])
async def test_a_starting_skill_passes_its_own_tests_and_a_broken_one_misses_the_answer(case):
    for skill in case.skills:
        function, read = defined(skill.code, skill.name), int if "n" in skill.parameters else str
        assert {given: str(function(read(given))) for given in skill.examples} == skill.examples
    if case.group == "repair":
        assert case.skills[0].code in case.files["main.py"]
        assert await mark(case, {"main.py": case.files["main.py"] + "# Repaired."}) in (Mark.WRONG_RESULT, Mark.CRASHED)
