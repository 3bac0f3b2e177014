"""Tells a stop word that is said from one that is only mentioned."""

import re

from agents_runtime.language import fences


def before(message: str, word: str) -> str | None:
    """What the message says before its stop word, or None if it does not end with one.

    The word must be the last line or the last sentence, as it is spelt, and not quoted, announced or in code.
    """
    ending = message.rstrip().rstrip("*.!\u3002")
    if not ending.endswith(word):
        return None
    rest = ending.removesuffix(word).rstrip("*")
    said, line = rest.strip(), rest.rpartition("\n")[2]
    stands_alone = not line.strip() or re.search(r"([.!?] +|[\u3002\uff01\uff1f] *)$", line[-20:])
    is_quoted = line.lstrip().startswith(">") or line.count('"') % 2 or line.count("\u201c") > line.count("\u201d")
    is_in_code = any(not block.is_closed for block in fences.blocks(message))
    return said if stands_alone and not (is_quoted or is_in_code or said.endswith((":", "\uff1a"))) else None
