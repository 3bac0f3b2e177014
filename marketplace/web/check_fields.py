"""Acceptance checks as a form holds them: any number of groups of fields, each kept as it was typed."""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.http import QueryDict

from agents_runtime.core.errors import BadInput
from agents_runtime.engine.checks import checks_from
from agents_runtime.verify.acceptance import Acceptance, Row

PARTS = {"row": ("run", "expect", "stdin", "exact"), "command": ("command",), "test": ("name", "text")}

_GROUP = re.compile(rf"({'|'.join(PARTS)})-(\w{{1,16}})", re.ASCII)
_LABELS = {".run": "“Run this”", ".expect": "“Expect that”", ".stdin": "The typed input"}


@dataclass(frozen=True)
class Typed:
    kind: str
    parts: dict[str, str] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_hex(4))
    is_drafted: bool = False
    is_approved: bool = False
    error: str = ""

    @property
    def prefix(self) -> str:
        return f"{self.kind}-{self.key}"

    @property
    def is_blank(self) -> bool:
        return not any(text.strip() for name, text in self.parts.items() if name != "exact")

    @property
    def counts(self) -> bool:
        return not self.is_blank and (self.is_approved or not self.is_drafted)


def of_row(row: Row, *, is_drafted: bool = False) -> Typed:
    parts = {"run": row.run, "expect": row.expect, "stdin": row.stdin, "exact": "on" if row.exact else ""}
    return Typed("row", parts, is_drafted=is_drafted)


def of_checks(checks: Acceptance) -> list[Typed]:
    return [
        *map(of_row, checks.rows),
        *(Typed("command", {"command": command}) for command in checks.commands),
        *(Typed("test", {"name": name, "text": text}) for name, text in checks.tests.items()),
    ]


def posted(data: QueryDict) -> Iterator[Typed]:
    """Each comes with its own error, if it has one."""
    names: set[str] = set()
    for group in filter(None, map(_GROUP.fullmatch, dict.fromkeys(data.getlist("check")))):
        prefix, kind, key = group[0], group[1], group[2]
        parts = {part: data.get(f"{prefix}-{part}", "").replace("\r\n", "\n") for part in PARTS[kind]}
        typed = Typed(kind, parts, key, f"{prefix}-drafted" in data, f"{prefix}-approved" in data)
        yield replace(typed, error=_fault(typed, names)) if typed.counts else typed


def acceptance(typed: Sequence[Typed]) -> Acceptance:
    """Raises BadInput."""
    return checks_from(_as_json([each for each in typed if each.counts]), naming="The list of {}".format)


def _fault(typed: Typed, names: set[str]) -> str:
    if typed.kind == "test":
        if not (name := typed.parts["name"].strip()) or name in names:
            return "Give this file a name of its own, such as test_totals.py."
        names.add(name)
        return ""  # one file may be only a helper of the others, so they are judged together
    try:
        checks_from(_as_json([typed]), naming=lambda at: _LABELS.get(at.removeprefix("rows[0]"), "This command"))
    except BadInput as error:
        return str(error)
    return ""


def _as_json(typed: Sequence[Typed]) -> dict[str, Any]:
    rows, commands, tests = ([each.parts for each in typed if each.kind == kind] for kind in PARTS)
    return {
        "rows": [{**row, "exact": bool(row["exact"])} for row in rows],
        "commands": [each["command"] for each in commands],
        "tests": {each["name"].strip(): each["text"] for each in tests},
    }
