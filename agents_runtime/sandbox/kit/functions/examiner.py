"""Runs hidden tests, and answers each call of the function from the candidate's process. Its exit status is the mark.

Standard input holds {"name", "given", "tests", "solution"}.
"""

import builtins
import ctypes
import json
import os
import random
import subprocess
import sys
from enum import IntEnum
from typing import Any

from . import values

_CANDIDATE = "import sys; sys.path.append('/opt'); from kit.functions.candidate import main; main()"
_PR_SET_DUMPABLE = 4


class Exit(IntEnum):
    PASSED = 9  # not 0, which is what a process that merely ends gives
    WRONG = 10
    CRASHED = 11
    LEFT = 12
    MISSING = 13
    FAULTY_TESTS = 14
    EXPOSED = 15


class _Left(BaseException):
    """The candidate's process has gone. A test's `except Exception` must not take that for an expected error."""


class _Candidate:
    def __init__(self) -> None:
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        nowhere = subprocess.DEVNULL
        argv = [sys.executable, "-sPB", "-c", _CANDIDATE, str(its_input), str(its_output)]
        subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, pass_fds=[its_input, its_output])
        os.close(its_input)
        os.close(its_output)
        self._requests, self._replies = os.fdopen(requests, "w"), os.fdopen(replies, "rb")
        self.calls, self.has_left = 0, False
        self.raised: Exception | None = None

    def ask(self, **request: Any) -> Any:
        try:
            print(json.dumps(request), file=self._requests, flush=True)
            reply = json.loads(self._replies.readline())
            if "raised" not in reply:
                return values.decode(reply["value"])
            self.raised = _built_in_error(reply["raised"])
        except Exception as error:
            self.has_left = True  # in case a test catches everything
            raise _Left from error
        raise self.raised

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.calls += 1
        return self.ask(args=values.encode(args), kwargs=values.encode(kwargs))


def _built_in_error(names: list[str]) -> Exception:
    kinds = (getattr(builtins, name, None) for name in names)
    kind = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Exception))
    # A StopIteration would end a test's `all(map(...))` early, and as true.
    return RuntimeError() if kind is StopIteration else kind.__new__(kind)


def main() -> int:
    paper = json.load(sys.stdin)
    # The candidate is the same user, and could otherwise read the tests through /proc.
    os.ftruncate(0, 0)
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        return Exit.EXPOSED
    names: dict[str, Any] = {"__name__": "tests"}
    try:
        tests = compile(paper["tests"], "tests", "exec")
        exec(paper["given"], names)
    except Exception:
        return Exit.FAULTY_TESTS
    names[paper["name"]] = candidate = _Candidate()
    random.seed(0)
    try:
        if not candidate.ask(given=paper["given"], solution=paper["solution"], name=paper["name"]):
            return Exit.MISSING
        exec(tests, names)
    except (_Left, SystemExit):
        return Exit.LEFT
    except Exception as error:
        return Exit.CRASHED if error is candidate.raised else Exit.WRONG
    if candidate.has_left:
        return Exit.LEFT
    return Exit.PASSED if candidate.calls else Exit.FAULTY_TESTS
