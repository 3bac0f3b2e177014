"""Applies a reply to a file that exists. What the reply does not mention stays, byte for byte.

A reply may hold SEARCH/REPLACE blocks, or whole functions and classes, or the whole file.
"""

import re
import textwrap
from pathlib import PurePosixPath

from agents_runtime.language import merging, replies, source
from agents_runtime.language.replies import Unusable

MAX_BLOCKS = 100
REWRITE_SHARE = 0.8  # a reply this much of the file's length that lacks a function has renamed it, not left it out

HOW_TO_EDIT = (
    "Reply with only what changes in {path}, as one or more blocks of this form:\n"
    "<<<<<<< SEARCH\nlines that are there now\n=======\nlines to put in their place\n>>>>>>> REPLACE"
)
HOW_TO_EDIT_CODE = (
    "Reply with one code block that holds each function of {path} that you change or add, whole. "
    "If code outside functions must change, give all of the file."
)
HOW_TO_WRITE_FUNCTION = "Reply with all of the function {function}, and any imports that it needs, in one code block."

_OPENING = re.compile(r"^<{5,9} ?SEARCH[ \t]*$", re.MULTILINE)
_DIVIDER = re.compile(r"^={7}[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^>{5,9} ?REPLACE[ \t]*$", re.MULTILINE)
_LONE_PATH = re.compile(r"[`*# ]*+([\w./~-]+\.\w+)[`*: ]*")


def instruction(path: str, text: str, function: str | None) -> str:
    found = source.parse(text, path)
    if found is not None and function:
        return HOW_TO_WRITE_FUNCTION.format(function=function)
    return (HOW_TO_EDIT if found is None else HOW_TO_EDIT_CODE).format(path=path)


def apply(reply: str, path: str, text: str, *, function: str | None = None) -> str:
    """Raises Unusable. With `function`, no other part of the file that exists is touched."""
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        return apply(reply, path, text.replace("\r\n", "\n"), function=function).replace("\n", "\r\n")
    reply = reply.replace("\r\n", "\n")
    if _OPENING.search(reply):
        return _replace_passages(replies.read_text(reply), path, text)
    given = replies.read_file(reply, path, replacing=text)
    old = source.parse(text, path)
    new = source.parse(textwrap.dedent(given) if given[:1].isspace() else given, path)
    if old and new and function:
        return merging.merge(old, merging.only(function, old, new))
    if old and new and not _is_whole_file(old, new):
        return merging.merge(old, new)
    defined = source.definitions(old.parts) if old else []
    lost = [name for name in defined if new is None or name not in source.definitions(new.parts)]
    if lost and len(given) < REWRITE_SHARE * len(text):
        raise Unusable(f"That would drop {', '.join(lost[:5])} from {path}. Give only functions, or all the file.")
    if not defined and len(given) < len(text) / 2:
        raise Unusable(f"That is far shorter than {path}, so it cannot replace it. Give all of the file.")
    return given


def _is_whole_file(old: source.Source, new: source.Source) -> bool:
    """It is if it has statements that only a whole file could place, or if it leaves out nothing that is needed."""
    if new.has_statements or not new.parts:
        return True
    named = {*source.definitions(new.parts), *(part.name for part in new.parts)}
    needed = {*source.definitions(old.parts), *(part.name for part in old.parts if part.kind == "value")}
    relies_on_old_imports = (old.words(imports=True) - new.words(imports=True)) & new.words(imports=False)
    return bool(needed) and needed <= named and not old.has_statements and not relies_on_old_imports


def _replace_passages(reply: str, path: str, text: str) -> str:
    before, *blocks = _OPENING.split(reply)
    if len(blocks) > MAX_BLOCKS:
        raise Unusable(f"Give at most {MAX_BLOCKS} blocks.")
    for block in blocks:
        heading = next((line for line in reversed(before.splitlines()) if line and not line.startswith("```")), "")
        named = _LONE_PATH.fullmatch(heading)
        if named and named[1].removeprefix("./") not in (path, PurePosixPath(path).name):
            raise Unusable(f"A block is for {named[1][:200]}, but only {path} can be changed here.")
        change, *after = _CLOSING.split(block.removeprefix("\n"), maxsplit=1)
        halves = _DIVIDER.split(change)
        if not after or len(halves) != 2 or not halves[0].strip():
            raise Unusable("Each block needs the lines to find, one line of =======, and >>>>>>> REPLACE at its end.")
        text, before = _replace_passage(text, halves[0], halves[1]), after[0]
    return text


def _replace_passage(text: str, old: str, new: str) -> str:
    """Whole lines are tried first, so that `x = 1` does not find `max = 1`."""
    lines = "\n" + text.removesuffix("\n") + "\n"
    if lines.count(f"\n{old}") == 1:
        return lines.replace(f"\n{old}", f"\n{new}")[1 : None if text.endswith("\n") else -1]
    found = text.count(old.strip())
    if found != 1:
        remedy = "Add the lines around them." if found else "Copy them exactly."
        raise Unusable(f"The lines {old.strip()[:200]!r} are in the file {found} times. {remedy}")
    return text.replace(old.strip(), new.strip())
