"""Finds the code in a message: what may be run, and which files it names."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from agents_runtime.language import fences

Language = Literal["python", "bash", "javascript"]

MAX_BLOCKS = 20
MAX_HEADING_CHARS = 300
SUFFIXES: dict[Language, str] = {"python": ".py", "bash": ".sh", "javascript": ".js"}

_LABELS = {
    **dict.fromkeys(["python", "python3", "py"], ".py"),
    **dict.fromkeys(["bash", "sh", "shell"], ".sh"),
    **dict.fromkeys(["javascript", "js", "node"], ".js"),
    "markdown": ".md",
    "text": ".txt",
}
_DECLARED = re.compile(r"(?:#!.*\n)?[ \t]*(?:#|//|<!--|/\*|--) *file(?:name)?: *(\S+)", re.IGNORECASE)
_COMMENTED = re.compile(r"(?:#|//) *([\w./-]+\.\w+) *\r?\n")
_FILE_NAME = re.compile(r"[\w./-]+\.\w+")


@dataclass(frozen=True)
class Snippet:
    text: str
    language: Language | None  # None: it is content, and is never run
    name: str = ""  # as the message gave it, so not yet a safe path


def find(message: str, languages: Collection[Language]) -> list[Snippet]:
    """Unnamed blocks in a row are one program, as in a notebook. Unnamed content and unfinished blocks are left out."""
    runnable = {SUFFIXES[language]: language for language in languages}
    found: list[Snippet] = []
    for block in fences.blocks(message)[:MAX_BLOCKS]:
        suffix = _LABELS.get(block.label, f".{block.label}")
        snippet = Snippet(block.text, runnable.get(suffix), _name(block, suffix))
        if not block.is_closed or not (snippet.name or (snippet.language and snippet.text.strip())):
            continue
        if found and not snippet.name and not found[-1].name and found[-1].language == snippet.language:
            found[-1] = replace(snippet, text=f"{found[-1].text}\n{snippet.text}")
        else:
            found.append(snippet)
    return found


def languages_in(message: str) -> set[Language]:
    return {snippet.language for snippet in find(message, SUFFIXES) if snippet.language}


def uses(code: str, path: str) -> bool:
    """Whether the code imports or runs that file, and so cannot be meant to replace it."""
    stem, name = re.escape(PurePosixPath(path).stem), re.escape(PurePosixPath(path).name)
    imports = rf"^[ \t]*(?:from|import) (?:\w+\.){{0,9}}{stem}\b|(?:require\(|from )['\"]\./{stem}\b"
    return re.search(rf"{imports}|^(?:bash |sh |\./){name}\b", code, re.MULTILINE) is not None


def mentioned(text: str, paths: Iterable[str]) -> list[str]:
    """Those paths whose file's name is in the text."""
    words = {word.rstrip(".") for word in re.findall(r"[\w.-]+", text)}
    return [path for path in sorted(paths) if PurePosixPath(path).name in words]


def _name(block: fences.Block, suffix: str) -> str:
    """A heading may mention a file only to talk about it, so it counts if it has one name, of the block's own type."""
    head = block.text[:MAX_HEADING_CHARS]
    if declared := _DECLARED.match(head):
        return declared[1]
    commented = _COMMENTED.match(head)
    names = [commented[1]] if commented else _FILE_NAME.findall(block.heading[-MAX_HEADING_CHARS:])
    fitting = {name for name in names if name.endswith(suffix) and name.lower() != "node.js"}
    name = fitting.pop() if len(fitting) == 1 else ""
    return "" if not name or uses(block.text, name) else name
