"""Takes secrets out of what a host sends back, in the spellings that an echo usually has."""

import base64
import html
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus

MARK = b"[secret]"
MIN_SECRET_CHARS = 8  # anything shorter turns up in ordinary text

# Many keys are base64, and each JSON, HTML or URL writer escapes its own choice of those marks in its own way.
_ESCAPED_MARKS = ("+", "/", "=", "/=", "+/=")
_ESCAPES = ("\\u{:04x}", "\\u{:04X}", "&#x{:X};", "&#{};", "%{:x}")


def core_of(value: str) -> str:
    """The key itself, out of a header's value such as `Bearer KEY` or `token="KEY"`."""
    return max(re.split(r"""[\s=:;,"']""", value), key=len)


class Scrubber:
    def __init__(self, values: Iterable[str]) -> None:
        found = {spelling for value in values for part in _parts(value) for spelling in _spellings(part)}
        self._spellings = sorted((x for x in found if len(x) >= MIN_SECRET_CHARS), key=lambda x: (-len(x), x))

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def data(self, data: bytes) -> bytes:
        for spelling in self._spellings:
            data = data.replace(spelling, MARK)
        return data

    def text(self, text: str) -> str:
        return self.data(text.encode(errors="replace")).decode(errors="replace")

    def finds_in_any_case(self, text: str) -> bool:
        return any(spelling.lower() in text.lower().encode() for spelling in self._spellings)


def _parts(value: str) -> set[str]:
    parts = {value, core_of(value)}
    scheme, _, rest = value.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            pair = base64.b64decode(rest).decode()
            parts |= {pair, *pair.split(":", 1)}
    return {part for part in parts if len(part) >= MIN_SECRET_CHARS}


def _spellings(part: str) -> Iterator[bytes]:
    in_json = json.dumps(part)[1:-1]
    in_urls = (quote(part), quote(part, safe=""), quote_plus(part))
    for text in (part, part.lower(), in_json, in_json.replace("/", "\\/"), html.escape(part), *in_urls):
        yield text.encode()
    for marks, escape in itertools.product(_ESCAPED_MARKS, _ESCAPES):
        yield part.translate({code: escape.format(code) for code in marks.encode()}).encode()
    yield part.encode("utf-16-le")[:-1]  # without its last zero it matches either byte order
    for start in range(3):  # inside a longer text, base64 can begin at any of three offsets
        rest = part.encode()[start:]
        whole_groups = rest[: len(rest) // 3 * 3]
        yield from (base64.b64encode(whole_groups), base64.urlsafe_b64encode(whole_groups))
