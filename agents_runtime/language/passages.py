"""Filters that cut prose where a reader would."""

import itertools
import re

from agents_runtime.core.model import TYPICAL_BYTES_PER_TOKEN
from agents_runtime.language.bounds import metered, require_time

_LONGEST_CHARACTER_BYTES = 4
_BREAKS = ("\n\n", "\n", ". ", " ")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff][\u3001\u3002]?|[^\s\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\u3002")


def within_words(text: str, most: int) -> str:
    """Ends with a whole sentence, unless that would lose more than half of what fits."""
    words = list(itertools.islice(metered(_WORD.finditer(text)), most + 1))
    if len(words) <= most:
        return text
    kept = text[: words[most].start()].rstrip()
    end = max((found.end() for found in metered(_SENTENCE_END.finditer(kept))), default=0)
    return kept[:end] if end > len(kept) // 2 else f"{kept}\N{HORIZONTAL ELLIPSIS}"


def pieces(text: str, max_tokens: int) -> list[str]:
    """All of the text, in order. A piece ends with a paragraph if it can, or else a line, a sentence or a word."""
    max_bytes = max(max_tokens * TYPICAL_BYTES_PER_TOKEN, _LONGEST_CHARACTER_BYTES)
    found, start = [], 0
    while start < len(text):
        require_time()
        piece = text[start : start + max_bytes].encode()[:max_bytes].decode(errors="ignore")
        if start + len(piece) < len(text):
            ends = (at + len(mark) for mark in _BREAKS if (at := piece.rfind(mark)) > len(piece) // 2)
            piece = piece[: next(ends, None)]
        start += len(piece)
        found.append(piece.strip())
    return list(filter(None, found))
