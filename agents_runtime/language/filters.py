"""All that a template can do to a value."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jinja2

from agents_runtime.core.text import clip
from agents_runtime.language import diagrams
from agents_runtime.language.bounds import RenderError, bounded, metered
from agents_runtime.language.interfaces import interface

MAX_LIST_ITEMS = 10_000

_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".html", ".css", ".sql")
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


def _plus(items: Sequence[Any], more: Sequence[Any]) -> list[Any]:
    if len(items) + len(more) > MAX_LIST_ITEMS:
        raise RenderError(f"makes a list of more than {MAX_LIST_ITEMS:,} items")
    return [*items, *more]


def _quoted_from(items: Iterable[Mapping[str, Any]], source: Any) -> list[Mapping[str, Any]]:
    """The items whose every value is in the source, as whole words, whatever the quotes and spacing."""

    def words(value: Any) -> str:
        return " ".join(re.findall(r"\w+|[^\w\s\"'`\u2018\u2019\u201c\u201d]", as_text(value)))

    whole = f" {words(source)} "
    return [item for item in metered(items) if all(f" {words(value)} " in whole for value in metered(item.values()))]


def _code_files(paths: Iterable[str]) -> list[str]:
    """Leaves out tests, documents and data."""
    return [path for path in metered(paths) if path.endswith(_CODE_SUFFIXES) and not _TEST.search(path)]


def _interfaces(files: Mapping[str, str], paths: Iterable[str] | str) -> str:
    shown = (path for path in metered(dict.fromkeys([paths] if isinstance(paths, str) else paths)) if path in files)
    return bounded((f"{path}:\n```\n{interface(files[path], path)}\n```" for path in shown), "\n\n")


FILTERS: dict[str, Callable[..., Any]] = {
    "bullets": lambda items: bounded((f"- {as_text(item)}" for item in metered(items)), "\n"),
    "cell": lambda value: bounded([" ".join(as_text(value).split()).replace("|", r"\|")]),
    "class_diagram": diagrams.class_diagram,
    "clip": lambda value, max_chars: clip(as_text(value), max(1, max_chars)),
    "code_files": _code_files,
    "default": lambda value, other="": other if isinstance(value, jinja2.Undefined) or value is None else value,
    "first": lambda items: items[0],
    "flowchart": diagrams.flowchart,
    "interfaces": _interfaces,
    "items": lambda mapping: list(mapping.items()),
    "join": lambda items, separator="": bounded(map(as_text, metered(items)), separator),
    "last": lambda items: items[-1],
    "length": len,
    "lower": lambda value: as_text(value).lower(),
    "pluck": lambda items, field: [item[field] for item in metered(items)],
    "plus": _plus,
    "quadrant_chart": diagrams.quadrant_chart,
    "quoted_from": _quoted_from,
    "sequence_diagram": diagrams.sequence_diagram,
    "tojson": _json,
    "trim": lambda value: as_text(value).strip(),
    "upper": lambda value: as_text(value).upper(),
    "where": lambda items, field, *values: [item for item in metered(items) if item[field] in values],
}
