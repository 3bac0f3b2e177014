"""Reads YAML as people save it, within limits, remembering the line of every value.

A scalar stays text until the field that holds it asks for a number, so `no` and `3.10` mean what they say.
"""

import json
import re
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable, well_formed
from agents_runtime.language import effort

MAX_BYTES = 256 * 1024
MAX_SAVED_BYTES = 4 * MAX_BYTES + 4  # the same text in UTF-32
MAX_DEPTH = 40
MAX_VALUES = 20_000  # after aliases are expanded
MAX_EXPANDED_CHARS = 1_000_000
MAX_PROBLEMS = 20

Location = tuple[str | int, ...]
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_EVENTS_PER_VALUE = 3  # at most its key, its start and its end
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."
_TOO_MANY = f"holds more than {MAX_VALUES:,} values. Make it smaller."
_NULL = {"", "~", "null", "Null", "NULL"}
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\u(d[89ab]..)\\u(d[c-f]..)", re.IGNORECASE)


class Unquoted(str):
    """A scalar written without quotes, which may yet turn out to be a number or a truth value."""

    __slots__ = ()


@dataclass(frozen=True)
class Problem:
    line: int
    field: str
    message: str


class InvalidDocument(BadInput):
    def __init__(self, source: str, problems: list[Problem]) -> None:
        self.problems = sorted(problems, key=lambda problem: problem.line)[:MAX_PROBLEMS]
        lines = (f"{source}:{each.line}: {each.field}: {each.message}" for each in self.problems)
        super().__init__(printable("\n".join(lines)))


@dataclass
class Document:
    source: str
    text: str
    value: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    chars: int = 0  # in its keys and values, after aliases are expanded
    pairs: dict[yaml.Node, dict[str, tuple[Any, Any]]] = field(default_factory=dict)  # of each mapping read so far

    def problem(self, location: Location, message: str) -> Problem:
        known = (location[:length] for length in range(len(location), -1, -1))
        line = next((self.lines[prefix] for prefix in known if prefix in self.lines), 1)
        return Problem(line, _dotted(location), message)

    def find(self, value: object) -> Location:
        """Where it first is. If nowhere, that is the file as a whole."""
        return next((location for location in self.lines if reduce(getitem, location, self.value) == value), ())


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_SAVED_BYTES + 1), source=str(path))
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from error


def decode(raw: bytes, *, source: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. YAML tells them apart as JSON does."""
    if len(raw) > MAX_SAVED_BYTES:
        _require_small(len(raw), source)
    encoding = json.detect_encoding(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise _invalid(source, line, (), "is not UTF-8 text. Save the file as UTF-8.") from error
    _require_small(len(text.encode()), source)
    return text


def parse(text: str, *, source: str) -> Document:
    text = well_formed(text).removeprefix("\ufeff")
    _require_small(len(text.encode()), source)
    if text.lstrip().startswith("{"):  # JSON spells an emoji as two escapes, which YAML does not join
        text = _ESCAPED_PAIR.sub(lambda pair: well_formed(chr(int(pair[1], 16)) + chr(int(pair[2], 16))), text)
    document = Document(source, text)
    try:
        _require_modest(text, source)
        root = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(error.character)))) + 1
        message = f"holds the control character U+{error.character:04X}. Remove it, and save the file as UTF-8."
        raise _invalid(source, line, (), message) from error
    if root is None:
        raise _invalid(source, 1, (), "is empty.")
    document.value = _build(root, (), document, root.start_mark.line + 1)
    document.pairs.clear()
    return document


def _build(node: yaml.Node, location: Location, document: Document, line: int) -> Any:
    document.lines[location] = line
    if len(document.lines) > MAX_VALUES or len(location) > MAX_DEPTH:
        message = f"expands to more than {MAX_VALUES:,} values or {MAX_DEPTH} levels. Use fewer aliases."
        raise _invalid(document.source, line, location[:1], message)
    document.chars += len(str(location[-1])) if location else 0
    document.chars += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
    if document.chars > MAX_EXPANDED_CHARS and effort.is_limited():
        message = f"expands to more than {MAX_EXPANDED_CHARS:,} characters. Use fewer aliases."
        raise _invalid(document.source, line, location[:1], message)
    if isinstance(node, yaml.ScalarNode):
        if "\x00" in node.value:
            raise _invalid(document.source, line, location, "holds a NUL character. Remove it.")
        return node.value if node.style else None if node.value in _NULL else Unquoted(node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_build(item, (*location, at), document, item.start_mark.line + 1) for at, item in enumerate(node.value)]
    return {
        name: _build(value, (*location, name), document, key.start_mark.line + 1)
        for name, (key, value) in _pairs(node, location, document, [MAX_DEPTH]).items()
    }


def _pairs(
    node: yaml.Node, location: Location, document: Document, merges_left: list[int]
) -> dict[str, tuple[Any, Any]]:
    """A mapping's own pairs, over those that `<<` brings in."""
    if node in document.pairs:
        return document.pairs[node]
    source = document.source
    own: dict[str, tuple[Any, Any]] = {}
    for key, value in _with_commas_kept(node, document.text):
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise _invalid(source, line, location, 'starts with a brace. Put quotes around it: "{{ name }}".')
        if key.value in own:
            first = own[key.value][0].start_mark.line + 1
            raise _invalid(source, line, (*location, key.value), f"was already given on line {first}. Keep one.")
        own[key.value] = (key, value)
    key, merged = own.pop("<<", (None, None))
    for base in merged.value if isinstance(merged, yaml.SequenceNode) else filter(None, [merged]):
        merges_left[0] -= 1
        if not isinstance(base, yaml.MappingNode) or merges_left[0] < 0:
            raise _invalid(source, key.start_mark.line + 1, location, f"<< takes at most {MAX_DEPTH} mappings.")
        own = _pairs(base, location, document, merges_left) | own
    document.pairs[node] = own
    return own


def _with_commas_kept(node: yaml.Node, text: str) -> list[tuple[Any, Any]]:
    """To YAML, `{says: short, plain words}` has a second key with no value. Its writer meant one sentence."""
    pairs: list[tuple[Any, Any]] = []
    for key, value in node.value:
        is_bare = _is_unquoted(key) and _is_unquoted(value) and not value.value and getattr(node, "flow_style", False)
        has_no_colon = is_bare and ":" not in text[key.end_mark.index : value.start_mark.index]
        if has_no_colon and pairs and _is_unquoted(before := pairs[-1][1]) and before.value:
            comma = "," if key.start_mark.index == before.end_mark.index + 1 else ", "
            joined = yaml.ScalarNode(before.tag, before.value + comma + key.value, before.start_mark, key.end_mark)
            pairs[-1] = (pairs[-1][0], joined)
        else:
            pairs.append((key, value))
    return pairs


def _is_unquoted(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _require_small(size_bytes: int, source: str) -> None:
    if size_bytes > MAX_BYTES:
        raise _invalid(source, 1, (), f"is larger than {MAX_BYTES // 1024} KiB. Make it smaller.")


def _require_modest(text: str, source: str) -> None:
    # Composing recurses, in C, so depth is counted first on the flat stream of events.
    depth = 0
    for count, event in enumerate(yaml.parse(text, _Loader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or count > _EVENTS_PER_VALUE * MAX_VALUES:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise _invalid(source, line, (), _TOO_DEEP if depth > MAX_DEPTH else _TOO_MANY)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> InvalidDocument:
    at = error.problem_mark.line if error.problem_mark else 0
    if "nesting depth" in (error.problem or ""):
        return _invalid(source, at + 1, (), _TOO_DEEP)
    is_json = bool(re.match(r'\s*\{\s*"', text))
    culprit = "".join(text.splitlines()[at : at + 1])
    if "\t" in culprit[: len(culprit) - len(culprit.lstrip())]:
        remedy = "Indent with spaces, not tabs."
    elif culprit.startswith("```"):
        remedy = "Remove the Markdown fence around it."
    elif text.lstrip().startswith("//"):
        remedy = "Remove the // comment at the top, which neither JSON nor YAML allows."
    elif "\N{NO-BREAK SPACE}" in "".join(text.splitlines()[max(0, at - 1) : at + 1]):
        remedy = "Replace the no-break spaces on or above this line with plain ones."
    elif is_json:
        remedy = "Check the commas, quotes and brackets on or above this line."
    else:
        remedy = "Check the indentation, and put quotes around text that holds ': ' or starts with a symbol."
    said = " ".join(filter(None, (error.context, error.problem)))
    return _invalid(source, at + 1, (), f"is not valid {'JSON' if is_json else 'YAML'} ({said}). {remedy}")


def _invalid(source: str, line: int, location: Location, message: str) -> InvalidDocument:
    return InvalidDocument(source, [Problem(line, _dotted(location), message)])


def _dotted(location: Location) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".") or "the file"
