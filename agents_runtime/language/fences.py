"""Finds the fenced code blocks in a reply.

CommonMark would end a block at the first inner fence. Models do not lengthen the outer one, so nesting is allowed
for here.
"""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"(?P<indent> {0,8})(?P<marks>`{3,}|~{3,})[ \t]*+(?P<info>[^`]*)")


@dataclass(frozen=True)
class Block:
    heading: str  # the last line of prose before it, and whatever follows its label
    label: str
    text: str


def is_closing(line: str) -> bool:
    fence = _FENCE.fullmatch(line.rstrip())
    return fence is not None and not fence["info"]


def blocks(reply: str) -> list[Block]:
    found = []
    heading = ""
    lines = iter(re.findall(r"[^\n]*\n|[^\n]+", reply))
    for line in lines:
        opening = _FENCE.fullmatch(line.rstrip())
        if not opening:
            heading = line.strip() or heading
            continue
        label, *rest = re.split(r"[\s:]+", opening["info"], maxsplit=1)
        body, depth, in_string = [], 1, False
        for inner in lines:
            fence = None if in_string else _FENCE.fullmatch(inner.rstrip())
            if fence and fence["marks"].startswith(opening["marks"]):
                depth += 1 if fence["info"] else -1
                if not depth:
                    break
            if label.lower().startswith("py"):
                in_string ^= (inner.count('"""') + inner.count("'''")) % 2 == 1
            body.append(inner.removeprefix(opening["indent"]))
        if in_string:  # the quotes never balanced, so they were no guide
            body = body[: next((at for at, inner in enumerate(body) if is_closing(inner)), len(body))]
        found.append(Block(" ".join([heading, *rest]), label.lower(), "".join(body)))
        heading = ""
    return found
