"""Reads what is unambiguous in a model's reply. The rest is refused with the fault, and nothing is invented."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from agents_runtime.core.model import JsonSchema
from agents_runtime.language import fences, schemas

MAX_JSON_STARTS = 20
MAX_JSON_DEPTH = 50

_THINKING = re.compile(r"\A\s*<think>.*?</think>|\A(?:(?!```|<think>).)*?^</think>$", re.DOTALL | re.MULTILINE)
_STRING = r'("(?:[^"\\]|\\.)*+"?)'  # one that never closes matches too, or each quote in it would start a scan
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]{2,60}\.[a-z]{1,4}\b|\b\w\.(?:py|js|sh)\b")
_COMMENT = re.compile(_STRING + r"|(?://|#)[^\n]*|/\*.{0,2000}?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)
_OMISSION = re.compile(
    r"^[ \t]*(?:#|//|/\*|<!--)[ .]*(?:the )?(?:rest of|remaining|existing|earlier|previous|other|same)\b.{0,60}?"
    r"(?:unchanged|the same|as (?:before|above|they are|it is)|omitted|goes here|\.\.\.)",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_JSON = "The reply was not complete, valid JSON."
_MAY_BE_EMPTY = {"__init__.py", "py.typed", ".gitkeep"}
_PROSE_SUFFIXES = {".md", ".markdown", ".rst", ".txt"}
_LABELS = {
    ".py": {"python", "python3", "py"},
    ".js": {"javascript", "js", "node"},
    ".html": {"html", "htm", "xml"},
    ".css": {"css"},
    ".ts": {"typescript", "ts"},
    ".sh": {"bash", "sh", "shell"},
    ".md": {"markdown", "md"},
    ".txt": {"text", "txt", "plaintext"},
    ".yml": {"yaml", "yml"},
}


class Unusable(Exception):
    """The reply cannot be used. The message tells the model why."""


def read_text(reply: str) -> str:
    text = _without_thinking(reply).strip()
    if not text:
        raise Unusable("The reply was empty.")
    return text


def read_json(reply: str, schema: JsonSchema) -> Any:
    values = list(_json_values(read_text(reply), schema))
    if not values:
        raise Unusable(_NOT_JSON)
    filled = [schemas.with_defaults(value, schema) for value in values]
    fitting = [value for value in filled if not schemas.faults(value, schema)]
    if not fitting:
        raise Unusable(f"The JSON does not fit the schema: {'; '.join(schemas.faults(filled[-1], schema))}.")
    if any(value != fitting[0] for value in fitting):
        raise Unusable("The reply held several different JSON values. Give one.")
    return fitting[0]


def read_file(reply: str, path: str, *, replacing: str | None = None) -> str:
    name = PurePosixPath(path)
    content = _file_content(_without_thinking(reply), name)
    require_whole(content, path, replacing=replacing)
    return content if content.strip() else ""


def require_whole(content: str, path: str, *, replacing: str | None) -> None:
    if not content.strip() and PurePosixPath(path).name not in _MAY_BE_EMPTY:
        raise Unusable(f"The reply held nothing for {path}.")
    omission = _OMISSION.search(content)
    if replacing and omission and omission[0] not in replacing:
        raise Unusable(f"A comment ({omission[0].strip()!r}) stands in for real code. Write all of {path}.")


def _without_thinking(reply: str) -> str:
    if reply.lstrip().startswith("<think>") and "</think>" not in reply:
        raise Unusable("The reply ended while it was still thinking.")
    return _THINKING.sub("", reply, count=1).lstrip("\n") if "</think>" in reply else reply


def _json_values(text: str, schema: JsonSchema) -> Iterator[Any]:
    blocks = [block.text for block in fences.blocks(text) if block.label in ("json", "jsonc", "json5", "")]
    whole = list(_decoded(text))
    for value in whole or [value for part in blocks or [text] for value in _embedded(part)]:
        is_encoded_twice = isinstance(value, str) and schema.get("type") in ("object", "array")
        yield from _decoded(value) if is_encoded_twice else [value]


def _embedded(text: str) -> Iterator[Any]:
    """The JSON values in a text that may have prose around them. Parts of a broken value are not values."""
    yield from (whole := list(_decoded(text)))
    if whole:
        return
    for _ in range(MAX_JSON_STARTS):
        start = re.search(r'\{\s*(?:["}#]|//)|\[\s*["{\[\]\d-]', text)
        if not start:
            return
        text = _relaxed(text[start.start() :])
        try:
            value, end = _decode(text)
        except (ValueError, RecursionError) as error:
            raise Unusable(_NOT_JSON) from error  # even after a whole value, which may have been only a draft
        yield value
        text = text[end:]


def _decoded(text: str) -> Iterator[Any]:
    relaxed = _relaxed(text).strip()
    try:
        value, end = _decode(relaxed)
    except (ValueError, RecursionError):
        return
    if end == len(relaxed):
        yield value


def _relaxed(text: str) -> str:
    return _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))


def _decode(text: str) -> tuple[Any, int]:
    value, end = json.JSONDecoder(strict=False, object_pairs_hook=_without_conflicts).raw_decode(text)
    # Python also reads NaN, 1e999 and half a surrogate pair, none of which can be stored as JSON.
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    if _depth(value) > MAX_JSON_DEPTH:
        raise ValueError("nested too deeply")
    return value, end


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[name] != value for name, value in pairs):
        raise ValueError("one key has two values")
    return fields


def _depth(value: Any) -> int:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, children), default=0)


def _file_content(reply: str, name: PurePosixPath) -> str:
    labels = _LABELS.get(name.suffix, {name.suffix.lstrip(".") or name.name.lower()})
    blocks = fences.blocks(reply)
    if not blocks or (name.suffix == ".py" and _is_python(reply)):  # its fences are then inside strings
        return reply
    if name.suffix in _PROSE_SUFFIXES:
        return _prose_content(reply, blocks, labels)
    unsure = Unusable(f"It is not clear which of {len(blocks)} code blocks is {name}. Give all of it in one block.")
    if len(blocks) > 1 and not blocks[-1].is_closed and not blocks[-1].label:
        raise unsure  # the fences do not pair up
    candidates = [block for block in blocks if block.label in labels] or [b for b in blocks if not b.label]
    if not candidates and name.suffix in _LABELS:
        raise Unusable(f"The reply held only {blocks[0].label}, and no block for {name}.")
    candidates = candidates or blocks
    # Of the blocks whose heading names a file, only those that name this one count.
    named = [(block, _FILE_NAME.findall(block.heading)) for block in candidates]
    ours = [block for block, names in named if not names or name.name in names] or candidates
    texts = list(dict.fromkeys(block.text for block in ours))
    if len(texts) == 1 or len(texts[0]) >= 2 * sum(map(len, texts[1:])):  # what follows it is usage examples
        return texts[0]
    if len(headed := [block for block, names in named if name.name in names]) == 1:
        return headed[0].text
    raise unsure


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _prose_content(reply: str, blocks: list[fences.Block], labels: set[str]) -> str:
    """A document may hold code blocks of its own, so only a fence around all of it is removed."""
    lines = reply.strip().splitlines(keepends=True)
    fenced = [at for at, line in enumerate(lines) if line.startswith(("```", "~~~"))]
    before = "".join(lines[: fenced[0]]).strip().rstrip("*") if fenced else ""
    is_introduced = not before or (before.endswith(":") and "\n" not in before and not before.startswith("#"))
    is_wrapped = blocks[0].label in labels or (not blocks[0].label and fenced[-1:] == [len(lines) - 1])
    if is_introduced and is_wrapped and len(fenced) > 1:
        return "".join(lines[fenced[0] + 1 : fenced[-1]])
    return reply
