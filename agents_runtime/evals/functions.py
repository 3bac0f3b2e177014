"""Scores a Python function. The tests and the solution run in two processes, and only plain values pass between."""

import json
import re
from collections.abc import Mapping

from agents_runtime.core.sandbox import Command, Sandbox, SandboxLimits
from agents_runtime.evals.marks import Mark, Unscorable
from agents_runtime.evals.suite import FunctionCheck
from agents_runtime.language import fences
from agents_runtime.sandbox.kit import project
from agents_runtime.sandbox.kit.functions.examiner import Exit
from agents_runtime.verify.delivery import Files, text_of

_EXAMINER = "import sys; sys.path.append('/opt'); from kit.functions.examiner import main; sys.exit(main())"
_MARKS = {
    Exit.PASSED: Mark.PASSED,
    Exit.WRONG: Mark.WRONG_RESULT,
    Exit.LEFT: Mark.EXITED_EARLY,
    Exit.MISSING: Mark.NO_SOLUTION,
}


async def mark(
    check: FunctionCheck, files: Files, made: Files, outputs: Mapping[str, object], sandbox: Sandbox
) -> Mark:
    """`made` holds those of the files that the team wrote or changed."""
    if not (solution := _solution(check, files, made, outputs)):
        return Mark.NO_SOLUTION
    paper = json.dumps({"name": check.name, "given": check.given, "tests": check.tests, "solution": solution})
    command = Command(("python3", "-IB", "-c", _EXAMINER), paper.encode(), SandboxLimits(timeout_s=check.timeout_s))
    result = await sandbox.run(command, files)
    if result.exceeded:
        return Mark.TIMED_OUT if result.exceeded == "time" else Mark.CRASHED
    if result.exit_status == Exit.FAULTY_TESTS:
        raise Unscorable(f"The suite's own code for {check.name} is not valid Python, or never calls that function.")
    if result.exit_status == Exit.EXPOSED:
        raise Unscorable("This sandbox cannot hide a function's tests from its solution, as it refuses prctl.")
    return next((each for status, each in _MARKS.items() if status == result.exit_status), Mark.CRASHED)


def _solution(check: FunctionCheck, files: Files, made: Files, outputs: Mapping[str, object]) -> str:
    """The first program that defines the function, the team's own first. One that wrote none may have said it."""
    programs = (path for path in files if path.endswith(".py") and project.is_program(path))
    paths = sorted(programs, key=lambda path: (path not in made, _prominence(path)))
    texts = [text_of(files[path]) for path in paths] if made.keys() & paths else []
    for said in () if texts else (each for each in reversed(list(outputs.values())) if isinstance(each, str)):
        texts += [block.text for block in fences.blocks(said)] or [said]
    defines = re.compile(rf"^((async +)?def|class) +{check.name}\b|^{check.name} *=", re.MULTILINE)
    if whole := next(filter(defines.search, texts), ""):
        return whole
    is_body = texts and defines.search(check.given) and texts[0].strip() and texts[0].lstrip("\n")[0] in " \t"
    return check.given + texts[0] if is_body else ""


def _prominence(path: str) -> tuple[bool, int, str]:
    return path not in ("main.py", "solution.py"), path.count("/"), path
