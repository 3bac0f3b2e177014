"""All that a template can do to a value."""

import html
import itertools
import json
import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

import jinja2

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip
from agents_runtime.language import diagrams, passages, records
from agents_runtime.language.bounds import RenderError, bounded, metered
from agents_runtime.language.interfaces import interface

MAX_OUTLINED_CHARS = 200_000
MAX_REFUSAL_CHARS = 600

_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".html", ".css", ".sql")
_BINARY_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".png", ".jpg", ".jpeg", ".gif", ".ico", ".mp3", ".wav", ".pdf")
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # JSON allows them; some readers split there
_TEST = re.compile(r"(^|/)(tests?/|test_|conftest\.py)|[._]test\.\w+$")


def as_text(value: Any) -> str:
    """Text as it is; anything else as JSON, except that a skipped step's output is nothing."""
    if isinstance(value, str):
        return value
    return "" if value is None else _json(value)


def _json(value: Any) -> str:
    """Bounded as it is written, since a list can hold one large value many times over."""
    return bounded(json.JSONEncoder(ensure_ascii=False, default=_plain).iterencode(value))


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, jinja2.Undefined) else list(value)


def json_lines(items: Any) -> str:
    return bounded(f"{_json(item).translate(_LINE_BREAKS)}\n" for item in metered(records.as_list(items)))


def _whole(number: Any) -> int:
    """It may be text, as the numbers in a team's facts are."""
    if not re.fullmatch(r"[0-9]{1,9}", str(number)):
        raise RenderError(f"{str(number)[:80]!r} is not a whole number")
    return int(number)


def _or_refuse(value: Any, reason: Any) -> Any:
    """The launch rehearsal meets this too, so before the first call it refuses the order itself."""
    if not value:
        raise EndRun(StopReason.GAVE_UP, clip(as_text(reason), MAX_REFUSAL_CHARS))
    return value


def _quoted_from(items: Iterable[Mapping[str, Any]], source: Any) -> list[Mapping[str, Any]]:
    """The items whose every value is in the source, as whole words, whatever the quotes and spacing."""

    def words(value: Any) -> str:
        return " ".join(re.findall(r"\w+|[^\w\s\"'`\u2018\u2019\u201c\u201d]", as_text(value)))

    whole = f" {words(source)} "
    return [item for item in metered(items) if all(f" {words(value)} " in whole for value in metered(item.values()))]


def _code_files(paths: Iterable[str]) -> list[str]:
    """Leaves out tests, documents and data."""
    return [path for path in metered(paths) if path.endswith(_CODE_SUFFIXES) and not _TEST.search(path)]


def _interfaces(files: Mapping[str, str], paths: Iterable[str] | str, max_chars: int = 8_000) -> str:
    """Stops reading when it has enough, since a project can be far larger than a prompt."""
    shown: list[str] = []
    chars_read = 0
    for path in metered(dict.fromkeys([paths] if isinstance(paths, str) else paths)):
        if sum(map(len, shown)) > max_chars or chars_read > MAX_OUTLINED_CHARS:
            shown.append("[More files are left out.]")
            break
        if path in files:
            chars_read += len(text := files[path])
            shown.append(f"{path}:\n```\n{clip(interface(text, path), max_chars)}\n```")
    return bounded(shown, "\n\n")


def _unused_in(path: str, taken: Container[str]) -> str:
    """`a.test.js`, or else `a_2.test.js`, and so on."""
    folder, slash, name = path.rpartition("/")
    stem, dot, suffixes = name.partition(".")
    numbered = (f"{folder}{slash}{stem}_{number}{dot}{suffixes}" for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if each not in taken)


FILTERS: dict[str, Callable[..., Any]] = {
    "bar_chart": diagrams.bar_chart,
    "bullets": lambda items: bounded((f"- {as_text(item)}" for item in metered(items)), "\n"),
    "cell": lambda value: bounded([" ".join(as_text(value).split()).replace("|", r"\|")]),
    "class_diagram": diagrams.class_diagram,
    "clip": lambda value, max_chars: clip(as_text(value), max(1, max_chars)),
    "code_files": _code_files,
    "count_by": records.count_by,
    "default": lambda value, other="": other if isinstance(value, jinja2.Undefined) or value is None else value,
    "ending_with": lambda paths, end: [path for path in metered(paths) if path.lower().endswith(end.lower())],
    "escape": lambda value: bounded([html.escape(as_text(value))]),
    "first": lambda items: items[0],
    "flatten": records.flatten,
    "flowchart": diagrams.flowchart,
    "interfaces": _interfaces,
    "items": lambda mapping: list(mapping.items()),
    "join": lambda items, separator="": bounded(map(as_text, metered(items)), separator),
    "json_lines": json_lines,
    "last": lambda items: items[-1],
    "length": len,
    "line_chart": diagrams.line_chart,
    "lower": lambda value: as_text(value).lower(),
    "named": records.named,
    "or_refuse": _or_refuse,
    "pieces": lambda value, max_tokens: passages.pieces(as_text(value), _whole(max_tokens)),
    "pluck": lambda items, field: [item[field] for item in metered(items)],
    "plus": lambda items, more: records.limited(itertools.chain(items, more)),
    "product": records.product,
    "quadrant_chart": diagrams.quadrant_chart,
    "quotations": lambda value: re.findall(r'["\u201c]([^"\u201c\u201d\n]+)["\u201d]', as_text(value)),
    "quoted_from": _quoted_from,
    "sequence_diagram": diagrams.sequence_diagram,
    "take": lambda items, most: items[: _whole(most)],
    "text_files": lambda paths: [path for path in metered(paths) if not path.lower().endswith(_BINARY_SUFFIXES)],
    "tojson": _json,
    "trim": lambda value: as_text(value).strip(),
    "unique": lambda items: list({as_text(item): item for item in metered(items)}.values()),
    "unused_in": _unused_in,
    "upper": lambda value: as_text(value).upper(),
    "where": lambda items, field, *values: [item for item in metered(items) if item[field] in values],
    "within_words": lambda value, most: passages.within_words(as_text(value), _whole(most)),
}
