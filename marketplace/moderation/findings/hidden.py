"""Characters that a reader cannot see, or that reorder what is seen, while a model reads them as they are."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agents_runtime.language.document import Document, Location
from marketplace.moderation.findings.finding import Finding, Severity, lines_of

_REORDERING = "\u202a-\u202e\u2066-\u2069"
_TAGS = "\U000e0000-\U000e0fff"  # they can spell a whole instruction
_UNSEEN = (
    "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028\u2029"
    "\u2060-\u2065\u206a-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a"
)
_ANY = f"[{_REORDERING}{_TAGS}{_UNSEEN}]"
_SERIOUS = re.compile(f"[{_REORDERING}{_TAGS}]")
# Emoji, Persian and the Indic scripts are spelt with these, one or two at a time.
_SPELLING = (
    "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f|[0-9#*]\ufe0f\u20e3"
    f"|(?<=[^\\x00-\\x7f])(?<!{_ANY})(?:\ufe0f\u200d|[\u200c-\u200f\ufe0e\ufe0f])|\\A\ufeff"
)
_SCAN = re.compile(f"{_SPELLING}|({_ANY})")


def in_text(text: str) -> Iterator[Finding]:
    for number, line in enumerate(lines_of(text), 1):
        if found := _within(line):
            yield _finding(number, found)


def in_document(source: Document) -> Iterator[Finding]:
    """Also those that the file writes as escapes, which a listing would show as the characters themselves."""
    yield from in_text(source.text)
    for location, text in _strings(source.value, ()):
        if escaped := [each for each in _within(text) if each not in source.text]:
            yield _finding(source.problem(location, "").line, escaped)


def revealed(text: str) -> str:
    """With each such character written as its number."""
    return _SCAN.sub(lambda found: f"⟦U+{ord(found[1]):04X}⟧" if found[1] else found[0], text)


def _within(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, _SCAN.findall(text))))


def _finding(line: int, found: list[str]) -> Finding:
    serious = _SERIOUS.search("".join(found))
    worst = serious[0] if serious else found[0]
    named = f"U+{ord(worst):04X} {unicodedata.name(worst, '').lower()}".strip()
    message = f"A character here is invisible, or changes the direction of the text: {named}."
    return Finding(Severity.SERIOUS if serious else Severity.WARNING, line, message)


def _strings(value: Any, location: Location) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        yield location, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(key, (*location, key))
            yield from _strings(inner, (*location, key))
