"""Finds the fenced code blocks in a reply.

CommonMark would end a block at the first inner fence. Models do not lengthen the outer one, and sometimes share a
fence's line with prose or code, so all of that is allowed for here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"(?P<indent> {0,8})(?P<marks>`{3,}+|~{3,}+)[ \t]*+(?P<info>[^`]*)")
_AFTER_PROSE = re.compile(r"(?P<prose>[^`]*:) *(?P<fence>```\w+)")


@dataclass(frozen=True)
class Block:
    heading: str  # the last line of prose before it, and whatever follows its label
    label: str
    text: str
    is_closed: bool


def is_closing(line: str) -> bool:
    fence = _FENCE.fullmatch(line.rstrip())
    return fence is not None and not fence["info"]


def blocks(reply: str) -> list[Block]:
    found = []
    heading = ""
    lines = iter(re.findall(r"[^\n]*\n|[^\n]+", reply))
    for line in lines:
        if shared := _AFTER_PROSE.fullmatch(line.rstrip()):
            heading, line = shared["prose"], shared["fence"]
        opening = _FENCE.fullmatch(line.rstrip())
        if not opening:
            heading = line.strip() or heading
            continue
        label, *rest = re.split(r"[\s:]+", opening["info"], maxsplit=1)
        body, is_closed = _body(lines, opening["marks"], is_python=label.lower().startswith("py"))
        text = "".join(inner.removeprefix(opening["indent"]) for inner in body)
        found.append(Block(" ".join([heading, *rest]), label.lower(), text, is_closed))
        heading = ""
    return found


def _body(lines: Iterator[str], marks: str, *, is_python: bool) -> tuple[list[str], bool]:
    body: list[str] = []
    depth, in_string = 1, False
    for line in lines:
        fence = None if in_string else _FENCE.fullmatch(line.rstrip())
        if fence and fence["marks"].startswith(marks):
            depth += 1 if fence["info"] else -1
            if not depth:
                return body, True
        in_string ^= is_python and (line.count('"""') + line.count("'''")) % 2 == 1
        body.append(line)
    # It never closed. Quotes that did not balance may have hidden the fence, or it may end a line of code.
    for at, line in enumerate(body):
        if in_string and is_closing(line):
            return body[:at], True
        if line.rstrip().endswith(marks) and line.count(marks) == 1 and not is_closing(line):
            return [*body[:at], line.rstrip().removesuffix(marks) + "\n"], True
    return body, False
