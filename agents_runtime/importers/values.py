"""A place in a source file. It knows its line, and which keys were read, so that the rest can be reported."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from agents_runtime.core.text import printable
from agents_runtime.importers.redaction import Redactor
from agents_runtime.language.document import Document, InvalidDocument, Location
from agents_runtime.language.rendering import MAX_SOURCE_CHARS

MAX_SHOWN_CHARS = 80

_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off")


@dataclass(frozen=True)
class Value:
    raw: Any
    location: Location
    _document: Document
    _redact: Redactor
    _asked: dict[Location, tuple["Value", set[str]]]  # each mapping that was looked into, with the keys looked for

    @classmethod
    def of(cls, document: Document, redactor: Redactor) -> "Value":
        return cls(document.value, (), document, redactor, {})

    def __bool__(self) -> bool:
        """Python's `None` is a common slip for null."""
        return self.raw not in (None, "", "None", [], {})

    def __getitem__(self, key: str) -> "Value":
        self.ignore(key)
        return self._child(key, self._mapping().get(key))

    def ignore(self, *keys: str) -> None:
        """For settings that have no bearing on what the team does, such as logging."""
        self._asked.setdefault(self.location, (self, set()))[1].update(keys)

    def required(self, key: str) -> "Value":
        found = self[key]
        if not found or (isinstance(found.raw, str) and not found.raw.strip()):
            slips = difflib.get_close_matches(key, self._mapping().keys() - self._asked[self.location][1], n=1)
            raise found.fault(f"is missing. Is {slips[0]!r} a slip for it?" if slips else "is missing. Add it.")
        return found

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, dict)

    @property
    def text(self) -> str:
        if isinstance(self.raw, dict | list):
            raise self.fault("must be text. If it starts with a brace or a bracket, put quotes around it.")
        if len(self.raw or "") > MAX_SOURCE_CHARS:
            raise self.fault(f"is longer than {MAX_SOURCE_CHARS:,} characters. Shorten it.")
        lines = printable(self._redact(self.raw or "")).split("\n")
        return "\n".join(line.rstrip() for line in lines).strip()

    @property
    def label(self) -> str:
        """The text on one short line, for a title or a note."""
        return " ".join(self.text.split())[:MAX_SHOWN_CHARS]

    def flag(self, *, default: bool = False) -> bool:
        if self and self.text.lower() not in (*_TRUE, *_FALSE):
            raise self.fault("must be true or false.")
        return self.text.lower() in _TRUE if self else default

    def number(self, *, default: int, least: int = 1, most: int) -> int:
        """Brought within the bounds."""
        if not self:
            return default
        if not re.fullmatch(r"-?[0-9]{1,18}(\.0*)?", self.text):
            raise self.fault("must be a whole number.")
        return max(least, min(most, int(self.text.partition(".")[0])))

    def each(self, *, most: int = 1_000) -> list["Value"]:
        """The entries of a list. A lone value is a list of one."""
        if not isinstance(self.raw, list):
            return [self] if self else []
        if len(self.raw) > most:
            raise self.fault(f"holds more than {most:,} entries, which is the most that can be imported.")
        return [self._child(at, raw) for at, raw in enumerate(self.raw)]

    def entries(self, *, most: int = 1_000) -> dict[str, "Value"]:
        if len(self._mapping()) > most:
            raise self.fault(f"holds more than {most:,} entries, which is the most that can be imported.")
        return {printable(self._redact(key)): self[key] for key in self._mapping()}

    def fault(self, message: str) -> InvalidDocument:
        problem = self._document.problem(self.location, message)
        return InvalidDocument(self._document.source, [replace(problem, field=self._redact(problem.field))])

    @property
    def place(self) -> str:
        return f"{self._document.source}:{self._document.problem(self.location, '').line}"

    def unread(self) -> Iterator[str]:
        """Names the keys, and never their values, which may be secret."""
        places: dict[str, list[Value]] = {}
        for parent, asked in self._asked.values():
            for key, raw in parent.raw.items() if parent.is_mapping else ():
                child = parent._child(key, raw)
                if key not in asked and child and not (isinstance(raw, str) and raw.lower() in _FALSE):
                    places.setdefault(key, []).append(child)
        for key, found in places.items():
            more = f" and {len(found) - 1} more" if len(found) > 1 else ""
            yield f"Left out: {self._redact(key)[:MAX_SHOWN_CHARS]} ({found[0].place}{more})."

    def _mapping(self) -> dict[str, Any]:
        if self and not self.is_mapping:
            raise self.fault("must be a mapping of keys to values.")
        return self.raw if isinstance(self.raw, dict) else {}

    def _child(self, part: str | int, raw: Any) -> "Value":
        return Value(raw, (*self.location, part), self._document, self._redact, self._asked)
