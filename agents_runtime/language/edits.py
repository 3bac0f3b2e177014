"""Applies a reply to a file that exists. What the reply does not mention stays, byte for byte.

A reply may hold SEARCH/REPLACE blocks, or whole functions and classes, or the whole file.
"""

import itertools
import re
import textwrap
from collections.abc import Sequence
from pathlib import PurePosixPath

from agents_runtime.language import replies, source
from agents_runtime.language.replies import Unusable
from agents_runtime.language.source import Part

MAX_CHANGES = 100  # the file is read again after each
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
    if source.parts(text.encode(), path) is None:
        return HOW_TO_EDIT.format(path=path)
    return HOW_TO_WRITE_FUNCTION.format(function=function) if function else HOW_TO_EDIT_CODE.format(path=path)


def apply(reply: str, path: str, text: str, *, function: str | None = None) -> str:
    """Raises Unusable. With `function`, no other part of the file that exists is touched."""
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        return apply(reply, path, text.replace("\r\n", "\n"), function=function).replace("\n", "\r\n")
    reply = reply.replace("\r\n", "\n")
    if _OPENING.search(reply):
        return _replace_passages(replies.read_text(reply), path, text)
    given = replies.read_file(reply, path, replacing=text)
    code = (textwrap.dedent(given) if given[:1].isspace() else given).encode()
    old, new = source.parts(text.encode(), path), source.parts(code, path)
    if old is None or new is None:
        if len(given) < len(text) / 2:
            raise Unusable(f"That is far shorter than {path}, so it cannot replace it. Use SEARCH/REPLACE blocks.")
        return given
    if function:
        new = _only(function, old, new)
    elif any(part.kind == "other" for part in new) or not new:
        lost = [name for name in _definitions(old) if name not in _definitions(new)]
        if lost and len(given) < REWRITE_SHARE * len(text):
            raise Unusable(f"That would drop {', '.join(lost[:5])} from {path}. Give only functions, or all the file.")
        return given
    if len(new) > MAX_CHANGES:
        raise Unusable(f"Change at most {MAX_CHANGES} functions at a time.")
    edited = text.encode()
    for part in new:
        edited = _merge(edited, path, part, code)
    return edited.decode()


def _replace_passages(reply: str, path: str, text: str) -> str:
    before, *blocks = _OPENING.split(reply)
    if len(blocks) > MAX_CHANGES:
        raise Unusable(f"Give at most {MAX_CHANGES} blocks.")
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


def _definitions(parts: Sequence[Part]) -> list[str]:
    named = [part for part in parts if part.kind in ("function", "class")]
    return [name for part in named for name in (part.name, *(f"{part.name}.{m}" for m in _definitions(part.members)))]


def _only(function: str, old: Sequence[Part], new: Sequence[Part]) -> list[Part]:
    """The function, with the imports, helpers and constants that came with it and that the file lacks."""
    name = function.partition("(")[0].strip().rpartition(".")[2]
    known = {part.name for part in old} | {member.name for part in old for member in part.members}
    kept, is_given = [], False
    for part in new:
        wanted = tuple(member for member in part.members if member.name == name)
        is_given |= bool(wanted) or part.name == name
        is_helper = part.name not in known and (part.kind in ("function", "class") or part.name.isupper())
        if part.kind == "import" or part.name == name or is_helper:
            kept.append(part)
        elif wanted:
            kept.append(Part(part.kind, part.name, part.start, part.end, members=wanted))
    if not is_given:
        raise Unusable(f"The reply does not define {name[:100]}.")
    return kept


def _merge(edited: bytes, path: str, part: Part, code: bytes) -> bytes:
    old = source.parts(edited, path)
    if old is None:
        raise Unusable(f"{path} would grow too large to edit by function. Use SEARCH/REPLACE blocks.")
    text = code[part.start : part.end]
    if part.kind == "import" and any(edited[each.start : each.end] == text for each in old):
        return edited
    same = [each for each in old if part.name and each.name == part.name]
    methods = [each for owner in old for each in owner.members if each.kind == "function" and each.name == part.name]
    if not same and part.kind == "function" and methods and re.search(rb"\((self|cls)\b", text[: part.body_start]):
        same = methods
    if len(same) > 1:
        raise Unusable(f"{path} has {part.name} more than once. Give its whole class, or all of the file.")
    if not same:
        return _insert(edited, old, part, text)
    if part.kind == same[0].kind == "class" and not set(_definitions(same)) <= set(_definitions([part])):
        return _merge_members(edited, same[0], part, code)
    return edited[: same[0].start] + _indented_like(edited[same[0].start :], text) + edited[same[0].end :]


def _merge_members(edited: bytes, old: Part, new: Part, code: bytes) -> bytes:
    """A class that comes with only some of its methods keeps the others."""
    given = {member.name: code[member.start : member.end] for member in new.members if member.name}
    last = old.members[-1]
    added = [text for name, text in given.items() if name not in (member.name for member in old.members)]
    addition = b"".join(b"\n\n" + _indented_like(edited[last.start :], text) for text in added)
    edited = edited[: last.end] + addition + edited[last.end :]
    for member in reversed(old.members):
        if member.name in given:
            text = _indented_like(edited[member.start :], given[member.name])
            edited = edited[: member.start] + text + edited[member.end :]
    return edited


def _insert(edited: bytes, old: Sequence[Part], part: Part, text: bytes) -> bytes:
    """An import goes after the imports, a constant before the functions, and anything else after them."""
    head = list(itertools.takewhile(lambda each: each.kind not in ("function", "class"), old))
    earlier = [each for each in head if each.kind == "import" or edited.startswith((b'"', b"'"), each.start)]
    if part.kind == "import":
        gap = b"\n"
    elif part.name.isupper():
        gap, earlier = b"\n\n", earlier + [each for each in head if each.name.isupper()]
    else:
        gap, earlier = b"\n\n\n", earlier + [each for each in old if each.kind in ("function", "class")]
    if not earlier:
        at = old[0].start if old else len(edited)
        return edited[:at] + text + gap + edited[at:]
    line_end = edited.find(b"\n", max(each.end for each in earlier))
    at = len(edited) if line_end < 0 else line_end
    return edited[:at] + gap + text + edited[at:]


def _indented_like(example: bytes, text: bytes) -> bytes:
    wanted, given = (each[: len(each) - len(each.lstrip(b" \t"))] for each in (example[:200], text))
    if wanted == given:
        return text
    return b"\n".join(wanted + line.removeprefix(given) if line else line for line in text.split(b"\n"))
