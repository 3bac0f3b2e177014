"""Asks a run's questions at the terminal. Standard output is left to the result."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from agents_runtime.cli.progress import say
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import Asked, FormField
from agents_runtime.core.journal import Entry
from agents_runtime.engine import questions
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.standalone import naming

T = TypeVar("T")


def is_attended() -> bool:
    """A job in the background has a terminal too, but would be suspended for reading it."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # it is not the controlling terminal, so job control does not apply
        return True


def ask(question: Asked, folder: RunFolder) -> Entry | None:
    """None if the person breaks off, which leaves the run waiting."""
    say(f"\n{f'Your turn as {question.seat}' if question.seat else f'{question.role} asks'}:\n{question.text}\n")
    silence = "declines" if question.kind == "approve" else "lets the team decide"
    say(f"An empty answer {silence}. Ctrl-D leaves the run waiting. End a line with \\ to write another.")
    try:
        return _until_usable(lambda: _answer(question, folder))
    except (EOFError, KeyboardInterrupt):
        say("")
        return None


def how_to_answer(question: Asked) -> str:
    """For a run that has ended as waiting."""
    form = json.dumps(
        {field.name: " or ".join(field.options) or "..." for field in question.fields}, ensure_ascii=False
    )
    shapes = {"upload": "PATH", "form": shlex.quote(form)}
    given = shapes.get(question.kind) or " or ".join(map(shlex.quote, question.options)) or "TEXT"
    silence = "decline" if question.kind == "approve" else "let the team decide"
    draft = f"The draft:\n{question.draft}\n" if question.draft else ""
    return f"{draft}Add --resume --answer {given} to go on, or --resume --no-answer to {silence}."


def _answer(question: Asked, folder: RunFolder) -> Entry:
    match question.kind:
        case "form":
            if _pick("Fill in the form?", ["yes", "no"]).lower() not in ("yes", "y"):
                return questions.answer(question, None)
            return questions.filled(question, {field.name: _value(field) for field in question.fields})
        case "upload":
            name = _read("Path of the file").strip()
            return naming.upload(question, name, folder) if name else questions.answer(question, None)
        case "edit":
            return questions.answer(question, _edited(question.draft))
        case "choose" | "approve":
            choice = _pick("Your choice", question.options) or None
            entry = questions.answer(question, choice)
            if question.kind == "approve" and choice:
                return _until_usable(lambda: questions.answer(question, choice, comment=_read("Comment (optional)")))
            return entry
    return questions.answer(question, _read("Your answer") or None)


def _value(field: FormField) -> str:
    label = field.label + ("" if field.required else " (optional)")
    if field.hint:
        say(field.hint)
    return _until_usable(
        lambda: questions.clean_value(field, _pick(label, field.options) if field.options else _read(label))
    )


def _edited(draft: str) -> str | None:
    say(f"The draft:\n{draft}\n")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        return _read("Your version") or None
    if _pick(f"Open it in {editor}?", ["yes", "no"]).lower() not in ("yes", "y"):
        return None
    with tempfile.TemporaryDirectory() as place:
        (path := Path(place, "draft.txt")).write_text(draft, encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor), path], stdout=sys.stderr, check=True)
            return path.read_text(encoding="utf-8")
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise BadInput(f"The edit was not kept: {error}") from error


def _pick(label: str, options: Sequence[str]) -> str:
    """An option can be given by its number, unless some option is itself a number."""
    is_numbered = not any(option.isdigit() for option in options)
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    for number, option in numbered.items():
        say(f"  {number}. {option}" if is_numbered else f"  - {option}")
    typed = _read(label).strip()
    return numbered.get(typed, typed) if is_numbered else typed


def _read(label: str) -> str:
    say(f"{label}:")
    lines = [_line()]
    while lines[-1].endswith("\\"):
        lines[-1:] = lines[-1][:-1], _line()
    return "\n".join(lines)


def _line() -> str:
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    return line.decode(sys.stdin.encoding, "surrogateescape").removesuffix("\n")


def _until_usable(attempt: Callable[[], T]) -> T:
    while True:
        try:
            return attempt()
        except BadInput as error:
            say(str(error))
