"""Runs a draft in a process of its own, so that one which loops, exits or fills the memory costs only itself."""

import json
import math
import os
import resource
import signal
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from .request import Example

# Processor time, so that a busy machine gives the same answers.
CALL_S = 1.0
DRAFT_S = 4
MEMORY_BYTES = 256 * 1024 * 1024
MAX_SHOWN_CHARS = 300


@dataclass(frozen=True)
class Outcome:
    shown: str  # the value, or what went wrong
    returned: bool = False
    passed: bool = False


class _TooSlow(BaseException):
    """A draft's `except Exception` must not catch it."""


def outcomes(
    code: str, examples: Sequence[Example], *, call_s: float = CALL_S, to_first_miss: bool = False
) -> list[Outcome]:
    """One for loading the code, then one for each example. An example that expects nothing is only called."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            with os.fdopen(writing, "w") as pipe:
                for outcome in _in_child(code, examples, call_s):
                    print(json.dumps(vars(outcome)), file=pipe, flush=True)
                    if to_first_miss and not outcome.passed:
                        break
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        found = [Outcome(**json.loads(line)) for line in pipe if line.endswith("\n")]
    os.waitpid(child, 0)
    return found + [Outcome("was not reached")] * (1 + len(examples) - len(found))


def _in_child(code: str, examples: Sequence[Example], call_s: float) -> Iterator[Outcome]:
    resource.setrlimit(resource.RLIMIT_CPU, (DRAFT_S, DRAFT_S))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _too_slow)
    signal.alarm(10 * DRAFT_S)  # for one that sleeps
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    names = vars(sys.modules.setdefault("draft", types.ModuleType("draft")))
    sys.argv = ["main.py"]
    sys.path.append(os.getcwd())  # noqa: PTH109

    def load() -> Outcome:
        exec(compile(code, "main.py", "exec"), names)
        return Outcome("loads", returned=True, passed=True)

    yield (loaded := _within(call_s, load))
    for example in examples if loaded.passed else ():
        yield _within(call_s, _tried, example, names)


def _tried(example: Example, names: dict[str, Any]) -> Outcome:
    value = eval(example.call, names)
    passed = eval(example.test, names) if example.test else example.expected and _alike(value, eval(example.expected))
    return Outcome(_shown(value), returned=True, passed=bool(passed))


def _within(seconds: float, work: Callable[..., Outcome], *arguments: object) -> Outcome:
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            return work(*arguments)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _TooSlow:
        return Outcome("did not end")
    except BaseException as error:
        return Outcome(f"raised {type(error).__name__}: {error}"[:MAX_SHOWN_CHARS])


def _too_slow(*_: object) -> NoReturn:
    raise _TooSlow


def _alike(value: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(value, int | float):
        return math.isclose(value, expected, rel_tol=1e-6, abs_tol=1e-9)
    if isinstance(expected, list | tuple) and isinstance(value, type(expected)):
        return len(value) == len(expected) and all(map(_alike, value, expected))
    return bool(value == expected)


def _shown(value: object) -> str:
    """Spelled so that two drafts which agree are seen to."""
    if isinstance(value, float):
        return f"{value:.9g}"
    text = f"{type(value)(sorted(value, key=repr))!r}" if isinstance(value, set) else repr(value)
    return text[:MAX_SHOWN_CHARS]
