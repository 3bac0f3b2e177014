"""Runs one test of a skill: Python that asserts something, or what it is `given` and what to `expect`."""

import ast
import copy
import json
import math
import signal
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from . import library, web
from .library import Function, Skill

CPU_S = 2  # processor time, so that a busy machine fails no test

Test = Mapping[str, Any]


class TooSlow(BaseException):
    """Not an Exception, which the skill might catch."""


def failure(
    test: Test, name: str, skills: Mapping[str, Skill], swap: Callable[[Function], Function] = lambda real: real
) -> str | None:
    web.canned = {response["url"]: response["body"] for response in test.get("responses", ())}
    signal.signal(signal.SIGPROF, _too_slow)
    signal.setitimer(signal.ITIMER_PROF, CPU_S)
    doing = "Loading it"
    try:
        function = swap(library.load(name, skills))
        if "code" in test:
            doing = f"`{test['code'].strip()}`"
            exec(compile(test["code"], "<a test>", "exec"), {name: function})
            return None
        doing = f"Reading {test['given']!r} as its arguments"
        arguments = _arguments(copy.deepcopy(test["given"]), skills[name])
        doing = f"{name}({', '.join(map(repr, arguments.values()))})"
        result = json.loads(as_json(function(**arguments)))
        if "expect" in test and not _is_as_expected(result, test["expect"]):
            return f"{doing} should give {test['expect']}, but gave {repr(result)[:200]}."
        return None
    except BaseException as error:
        return f"{doing} failed with {library.explain(error, skills)}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def as_json(result: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if type(value).__module__ in ("datetime", "decimal", "fractions", "uuid"):
            return str(value)
        raise TypeError(f"a skill returns what JSON can hold, and not a {type(value).__name__}")

    return json.dumps(result, default=plain, ensure_ascii=False)


def _too_slow(*_: object) -> NoReturn:
    raise TooSlow(f"it took more than {CPU_S} s")


def _arguments(given: Any, skill: Skill) -> dict[str, Any]:
    """By name, in order, or as a person would write them: `banana`, or `12, 18`."""
    names, types = ([parameter[key] for parameter in skill["parameters"]] for key in ("name", "type"))
    if isinstance(given, dict):
        return given
    if isinstance(given, list):
        return dict(zip(names, given, strict=True))
    if isinstance(given, str):
        given = _unquoted(given) if types == ["string"] else _literal(given)
    if types == ["array"] and isinstance(given, tuple):
        given = list(given)
    return dict(zip(names, [given] if len(names) == 1 else given, strict=True))


def _literal(text: str) -> Any:
    for read in (json.loads, ast.literal_eval):
        try:
            return read(text.strip())
        except (ValueError, SyntaxError):
            continue
    return text


def _unquoted(text: str) -> str:
    return value if isinstance(value := _literal(text), str) else text


def _is_as_expected(result: Any, expected: Any) -> bool:
    if isinstance(expected, str):
        expected = _unquoted(expected) if isinstance(result, str) else json.loads(as_json(_literal(expected)))
    if isinstance(result, bool) or isinstance(expected, bool):
        return result is expected
    if isinstance(result, float) and isinstance(expected, int | float):
        return math.isclose(result, expected, abs_tol=1e-12)
    return bool(result == expected)
