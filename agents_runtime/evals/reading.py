"""Reads a suite from a file. Its content, not its name, says which format it is in."""

import functools
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable, well_formed
from agents_runtime.evals.published import DATASETS
from agents_runtime.evals.suite import MAX_CASES, Suite
from agents_runtime.language import document
from agents_runtime.language.sections import read_section

MAX_BYTES = 8 * MIB  # also after gzip is undone

_FOLDER = Path(__file__).with_name("suites")
_GZIP = b"\x1f\x8b"
_RECORDS = re.compile(r'\s*(\[|\{(?=.*"task_id"\s*:)(?!.*"cases"\s*:))', re.DOTALL)
_SPACE = re.compile(r"\s*")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


@functools.cache
def built_in(name: str) -> Suite:
    return load_suite(_FOLDER / f"{name}.yaml")


def load_suite(path: Path) -> Suite:
    try:
        with path.open("rb") as file:
            return parse_suite(file.read(MAX_BYTES + 1), source=str(path))
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}.") from error


def parse_suite(raw: bytes, *, source: str) -> Suite:
    text = _text(raw, source)
    if _RECORDS.match(text):
        return read_section(Suite, _published(text, source))
    return read_section(Suite, document.parse(text, source=source))


def published_records(raw: bytes, *, source: str) -> list[dict[str, Any]]:
    """With the reference solutions, which a suite leaves out."""
    return [record for _, record in _records(_text(raw, source), source)]


def _text(raw: bytes, source: str) -> str:
    if raw.startswith(_GZIP) and len(raw) <= MAX_BYTES:
        try:
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise BadInput(f"{source}: is a damaged gzip file. Download it again.") from error
    if len(raw) > MAX_BYTES:
        raise BadInput(f"{source}: is larger than {MAX_BYTES // MIB} MiB. Split it.")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        raise BadInput(f"{source}: is not UTF-8 text. Save the file as UTF-8.") from error


def _published(text: str, source: str) -> document.Document:
    records = list(_records(text, source))
    if not 0 < len(records) <= MAX_CASES:
        raise BadInput(f"{source}: has {len(records):,} problems. A suite has from 1 to {MAX_CASES:,}.")
    if not (dataset := next((each for each in DATASETS if each.mark in records[0][1]), None)):
        raise BadInput(f"{source}: is neither HumanEval (with `entry_point`) nor sanitized MBPP (with `test_list`).")
    cases = []
    for number, (line, record) in enumerate(records, 1):
        try:
            cases.append(dataset.case(record))
        except BadInput as error:
            raise BadInput(f"{source}:{line}: problem {number}: {error}") from error
    lines: dict[document.Location, int] = {("cases", at): line for at, (line, _) in enumerate(records)}
    return document.Document(source, text, {**dataset.about, "cases": cases}, lines)


def _records(text: str, source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON list or of JSON Lines, each with the line on which its JSON value begins."""
    decoder, at, counted, line = json.JSONDecoder(object_hook=_storable), 0, 0, 1
    while (gap := _SPACE.match(text, at)) and (at := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            cause = printable(getattr(error, "msg", "it is too deep or too long"))
            raise BadInput(f"{source}:{getattr(error, 'lineno', line)}: is not valid JSON ({cause}).") from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise BadInput(f"{source}:{line}: each problem must be a JSON object.")
            yield line, record


def _storable(record: dict[str, Any]) -> dict[str, Any]:
    """JSON can spell half of a surrogate pair, which nothing else can hold."""
    return {key: _whole(value) for key, value in record.items()}


def _whole(value: Any) -> Any:
    if isinstance(value, list):
        return [_whole(each) for each in value]
    return well_formed(value) if isinstance(value, str) else value
