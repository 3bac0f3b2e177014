"""Scores a final answer, whether a team states it or delivers a program that prints it."""

import re
from collections.abc import Mapping
from decimal import Decimal

from agents_runtime.core.sandbox import Command, CommandResult, Sandbox, SandboxLimits
from agents_runtime.evals.marks import Mark
from agents_runtime.evals.suite import AnswerCheck
from agents_runtime.language import fences
from agents_runtime.sandbox.kit import project
from agents_runtime.verify.delivery import Files, text_of

ANSWER_FILES = ("answer.md", "answer.txt")
MAX_READ_CHARS = 20_000
TOLERANCE = Decimal("1e-9")  # for what binary fractions leave over

_SECTION = re.compile(r"^#+ +(?:final )?answer:?[ \t]*\r?\n(.*?)(?=^#+ |\Z)", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_NUMBER = re.compile(r"(?<![\w.])(-?)[$€£]?((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?+|\.\d+)(?!\w|\.\d)")
_LEAD_IN = re.compile(r"^.*(?::| is| =| ->) +")
_WRAPPING = "\"'`*\u201c\u201d "


async def mark(check: AnswerCheck, files: Files, made: Files, outputs: Mapping[str, object], sandbox: Sandbox) -> Mark:
    """`made` holds those of the files that the team wrote or changed."""
    if stated := _stated(made):
        return _compare(stated, check.expect)
    if check.run and any(project.is_program(path) and content.strip() for path, content in made.items()):
        command = Command(("bash", "-c", check.run), limits=SandboxLimits(timeout_s=check.timeout_s))
        return _of_program(await sandbox.run(command, files), check.expect)
    said = "" if made else last_said(outputs)
    return _compare(said, check.expect) if said else Mark.NO_SOLUTION


def last_said(outputs: Mapping[str, object]) -> str:
    return next((each for each in reversed(list(outputs.values())) if isinstance(each, str) and each.strip()), "")


def _stated(made: Files) -> str:
    """The section headed "Answer" of a Markdown file, or else all of a file of that name."""
    for path in sorted(made, key=lambda path: (not path.lower().startswith("answer."), path)):
        if path.lower().endswith((".md", ".txt")) and "/" not in path:
            text = text_of(made[path])[:MAX_READ_CHARS]
            if section := _SECTION.search(text):
                return section[1].strip()
            if path.lower() in ANSWER_FILES:
                return text.strip()
    return ""


def _of_program(result: CommandResult, expected: str) -> Mark:
    if not result.passed:
        return Mark.TIMED_OUT if result.exceeded == "time" else Mark.CRASHED
    return _compare(text_of(result.stdout), expected)


def _compare(statement: str, expected: str) -> Mark:
    """Only one value is read from a statement, so listing many gains nothing."""
    statement = statement[-MAX_READ_CHARS:]
    statement = next((block.text for block in fences.blocks(statement)), statement).strip()
    if _PLAIN_NUMBER.fullmatch(expected):
        found = _NUMBER.findall(statement.replace("\N{MINUS SIGN}", "-"))
        numbers = [Decimal(sign + digits.replace(",", "")) for sign, digits in found]
        is_right = bool(numbers) and abs(numbers[-1] - Decimal(expected)) < TOLERANCE
    else:
        line = statement.rpartition("\n")[2].strip()
        readings = (line, _LEAD_IN.sub("", line))
        is_right = any(expected in (each, each.removesuffix(".").strip(_WRAPPING)) for each in readings)
    return Mark.PASSED if is_right else Mark.WRONG_RESULT
