"""What to offer in the try-it box. A model wrote examples.json, so whatever in it does not fit is left out."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from agents_runtime.core.text import printable
from agents_runtime.workspace.shape import Shape

MAX_EXAMPLES = 6
MAX_FILE_BYTES = 256 * 1024
MAX_ARGUMENTS_CHARS = 2000
MAX_STDIN_CHARS = 20_000
_INTERPRETERS = ("python", "python3", "node")
_NEEDS_A_SHELL = {"|", "||", "&&", ";", "<", "<<", "<<<", ">", ">>", "2>&1"}


@dataclass(frozen=True)
class Example:
    arguments: str
    stdin: str = ""


def offered(files: Mapping[str, bytes], shape: Shape) -> list[Example]:
    usable = filter(None, (_example(each, shape) for each in _listed(files.get("examples.json", b""))))
    if examples := list(dict.fromkeys(usable))[:MAX_EXAMPLES]:
        return examples
    has_help = any(sign in files[shape.entry] for sign in (b"argparse", b"--help"))
    return [Example("--help")] if has_help else []


def after_program(words: list[str], shape: Shape) -> list[str] | None:
    """The arguments, if the words start by naming the delivery's program."""
    names_it = len(words) >= 2 and words[0] in _INTERPRETERS and words[1].removeprefix("./") == shape.entry
    return words[2:] if names_it else None


def _listed(content: bytes) -> list[object]:
    try:
        document = json.loads(content) if len(content) <= MAX_FILE_BYTES else None
    except (ValueError, RecursionError):
        return []
    match document:
        case {"examples": [*listed]}:
            return listed
        case {"commands": [*commands]}:  # as earlier versions of the software company wrote it
            return [{"command": command} for command in commands]
    return []


def _example(listed: object, shape: Shape) -> Example | None:
    if not isinstance(listed, dict):
        return None
    command, stdin = listed.get("command"), listed.get("stdin") or ""
    if not isinstance(command, str) or not isinstance(stdin, str):
        return None
    if len(command) > MAX_ARGUMENTS_CHARS or len(stdin) > MAX_STDIN_CHARS or not command.strip().isprintable():
        return None
    try:
        words = after_program(shlex.split(command), shape)
    except ValueError:
        return None
    if words is None or _NEEDS_A_SHELL.intersection(words):
        return None
    return Example(shlex.join(words), printable(stdin))
