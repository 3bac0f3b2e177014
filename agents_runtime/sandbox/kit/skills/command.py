"""`skill scan|tests|strength|trial` reads a proposed skill on standard input; `skill call NAME`, the arguments."""

import copy
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from . import cases, library, scan
from .library import Function, Skill

MIN_TELLING_TESTS = 3
SHOWN = 5

Skills = Mapping[str, Skill]


def main() -> int:
    action, given = sys.argv[1], json.load(sys.stdin.buffer)
    skills = {path.stem: json.loads(path.read_bytes()) for path in sorted(Path().glob("*.json"))}
    with _silenced():
        passed, text = _call(sys.argv[2], given, skills) if action == "call" else _examine(action, given, skills)
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return 0 if passed else 1


@contextmanager
def _silenced() -> Iterator[None]:
    """What a skill prints is no part of its result."""
    with Path(os.devnull).open("w", errors="replace") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        yield


def _call(name: str, arguments: Mapping[str, Any], skills: Skills) -> tuple[bool, str]:
    try:
        result = library.load(name, skills)(**arguments)
        return True, result if isinstance(result, str) else cases.as_json(result)
    except BaseException as error:
        return False, library.explain(error, skills)


def _examine(stage: str, skill: Skill, before: Skills) -> tuple[bool, str]:
    name, after = skill["name"], {**before, skill["name"]: skill}
    faults, summary = {
        "scan": (scan.faults(skill), "bandit, imports, loops and recursion"),
        "tests": (_failures(name, after), f"{len(skill['tests'])} tests"),
        "strength": (_weaknesses(name, after), "the tests fail when the function is gutted"),
        "trial": (_regressions(name, before, after), f"no harm to the other skills ({len(after) - 1})"),
    }[stage]
    found = list(faults)
    return not found, "\n".join(found[:SHOWN]) or f"Passed: {summary}."


def _failures(name: str, skills: Skills) -> Iterator[str]:
    return filter(None, (cases.failure(test, name, skills) for test in skills[name]["tests"]))


def _weaknesses(name: str, skills: Skills) -> Iterator[str]:
    tests, results = skills[name]["tests"], []

    def watched(real: Function) -> Function:
        def call(*given: Any, **named: Any) -> Any:
            results.append(copy.deepcopy(result := real(*given, **named)))
            return result

        return call

    def failing_with(constant: Any) -> int:
        return sum(bool(cases.failure(test, name, skills, lambda _: lambda *_, **__: constant)) for test in tests)

    if (telling := failing_with(None)) < MIN_TELLING_TESTS:
        yield (
            f"Only {telling} of the tests fail when the function does nothing, and {MIN_TELLING_TESTS} must. "
            f"Each should call {name} and assert something about its result."
        )
        return
    for test in tests:
        cases.failure(test, name, skills, watched)
    if results and not failing_with(results[0]):
        yield f"A function that always returns {repr(results[0])[:200]} passes every test. Add one that it would fail."


def _regressions(name: str, before: Skills, after: Skills) -> Iterator[str]:
    """A skill that was failing already is not this one's fault."""
    for other in sorted(after.keys() - {name}):
        for test in after[other]["tests"]:
            if (failure := cases.failure(test, other, after)) and not cases.failure(test, other, before):
                yield f"It breaks the skill {other}. {failure}"
