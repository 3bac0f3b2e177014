"""Puts the functions, classes, constants and imports of a reply into a file, each in place of its namesake."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from agents_runtime.language import source
from agents_runtime.language.replies import Unusable
from agents_runtime.language.source import Part, Source

MAX_PARTS = 100
MAX_PARSED_BYTES = 1024 * 1024  # the file is read again after each part


def only(function: str, old: Source, new: Source) -> Source:
    """The function, with the imports, helpers and constants that came with it and that the file lacks."""
    name = function.partition("(")[0].strip().rpartition(".")[2]
    known = {part.name for part in (*old.parts, *old.inner_functions())}
    kept, is_given = [], False
    for part in new.parts:
        wanted = tuple(member for member in part.members if member.name == name)
        is_given |= bool(wanted) or part.name == name
        is_helper = part.name not in known and (part.kind in ("function", "class") or part.name.isupper())
        if part.kind == "import" or part.name == name or is_helper:
            kept.append(part)
        elif wanted:
            kept.append(replace(part, members=wanted))
    if not is_given:  # it may have come inside the wrapper that holds it in the file
        kept += [part for part in new.inner_functions() if part.name == name][:1]
    if not is_given and name not in (part.name for part in kept):
        raise Unusable(f"The reply does not define {name[:100]}.")
    return replace(new, parts=tuple(kept))


def merge(old: Source, new: Source) -> str:
    if len(new.parts) > MAX_PARTS or len(new.parts) * len(old.code) > MAX_PARSED_BYTES:
        raise Unusable("That is too many changes at once. Give only the functions that change.")
    edited = old
    for at, part in enumerate(new.parts):
        text = _with_part(edited, new, part, following=new.parts[at + 1 :]).decode()
        if (parsed := source.parse(text, old.path)) is None:
            raise Unusable(f"{old.path} would grow too large to edit by function. Use SEARCH/REPLACE blocks.")
        edited = parsed
    return edited.code.decode()


def _with_part(old: Source, new: Source, part: Part, *, following: Sequence[Part]) -> bytes:
    text = new.text(part)
    if part.kind == "import" and text in map(old.text, old.parts):
        return old.code
    same = _namesakes(old, part, text)
    if len(same) > 1:
        raise Unusable(f"{old.path} has {part.name} more than once. Give its whole class, or all of the file.")
    if not same:
        return _inserted(old, part, text, following)
    if part.kind == same[0].kind == "class" and not set(source.definitions(same)) <= set(source.definitions([part])):
        return _with_members(old, same[0], new, part)
    return _replaced(old.code, same[0], text)


def _namesakes(old: Source, part: Part, text: bytes) -> list[Part]:
    if part.kind == "import":  # JavaScript refuses a name that is declared twice, as in `{a}` and then `{a, b}`
        names = set(re.findall(r"\w+", part.name))
        imports = (each for each in old.parts if each.kind == "import")
        return [each for each in imports if each.name and set(re.findall(r"\w+", each.name)) <= names]
    if same := [each for each in old.parts if each.name == part.name]:
        return same
    methods = [member for owner in old.parts for member in owner.members]
    is_method = bool(re.match(rb"[^(]*\((self|cls)\b", text[text.find(b"def ") :]))
    inner = (each for each in old.inner_functions() if (each in methods) == is_method)
    return [each for each in inner if part.kind == "function" and each.name == part.name]


def _with_members(old: Source, old_class: Part, new: Source, new_class: Part) -> bytes:
    """A class that comes with only some of its methods keeps the others."""
    given = {member.name: new.text(member) for member in new_class.members if member.name}
    for name in given:
        if any([member.name for member in each.members].count(name) > 1 for each in (old_class, new_class)):
            raise Unusable(f"{old_class.name} has {name} more than once. Give the whole class.")
    last = old_class.members[-1]
    added = [text for name, text in given.items() if name not in (member.name for member in old_class.members)]
    addition = b"".join(b"\n\n" + _indented_like(old.text(last), text) for text in added)
    code = old.code[: last.end] + addition + old.code[last.end :]
    for member in reversed(old_class.members):
        code = _replaced(code, member, given[member.name]) if member.name in given else code
    return code


def _inserted(old: Source, part: Part, text: bytes, following: Sequence[Part]) -> bytes:
    """An import goes after the imports, a constant before the functions, and anything else after them.

    A class goes before any that follows it in the reply, since that may be built on it.
    """
    code = old.code
    head = list(itertools.takewhile(lambda each: each.kind not in ("function", "class"), old.parts))
    earlier = [each for each in head if each.kind == "import" or old.text(each).startswith((b'"', b"'"))]
    later = [each for each in old.parts if each.kind == "class" and each.name in (other.name for other in following)]
    if part.kind == "import":
        gap = b"\n"
    elif part.kind == "value" and part.name.isupper():
        gap, earlier = b"\n\n", earlier + [each for each in head if each.name.isupper()]
    elif part.kind == "class" and later:
        return code[: later[0].start] + text + b"\n\n\n" + code[later[0].start :]
    else:
        gap, earlier = b"\n\n\n", earlier + [each for each in old.parts if each.kind in ("function", "class")]
    if not earlier:
        at = old.parts[0].start if old.parts else len(code)
        return code[:at] + text + gap + code[at:]
    line_end = code.find(b"\n", max(each.end for each in earlier))
    at = len(code) if line_end < 0 else line_end
    return code[:at] + gap + text + code[at:]


def _replaced(code: bytes, part: Part, text: bytes) -> bytes:
    return code[: part.start] + _indented_like(code[part.start : part.end], text) + code[part.end :]


def _indented_like(example: bytes, text: bytes) -> bytes:
    wanted, given = (each[: len(each) - len(each.lstrip(b" \t"))] for each in (example, text))
    if wanted == given:
        return text
    return b"\n".join(wanted + line.removeprefix(given) if line else line for line in text.split(b"\n"))
