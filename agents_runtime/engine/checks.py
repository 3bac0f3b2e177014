"""The buyer's acceptance checks, as they arrive: in a file, in a request, or from an earlier run."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents_runtime.core.errors import BadInput
from agents_runtime.core.text import printable
from agents_runtime.language import document
from agents_runtime.language.sections import read_section
from agents_runtime.verify.acceptance import Acceptance

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def load_checks(path: Path) -> Acceptance:
    """YAML or JSON. Raises BadInput, with the line of each fault."""
    return parse_checks(document.read_text(path), source=str(path))


def parse_checks(text: str, *, source: str) -> Acceptance:
    checks = _read(document.parse(text, source=source))
    if not checks:
        raise BadInput(f"{source} holds no checks, so it would pass anything. Add rows, commands or tests.")
    return checks


def holds_any_of(checks: Acceptance, path: str, content: bytes) -> bool:
    """Whether this is a file of checks, with one of these among them."""
    if not checks or not path.lower().endswith((".yaml", ".yml", ".json")):
        return False
    try:
        found = _read(document.parse(content.decode(json.detect_encoding(content)), source=path))
    except (BadInput, UnicodeDecodeError):
        return False
    return without(found, checks) != found


def checks_from(value: Any, *, naming: Callable[[str], str] = "{}:".format) -> Acceptance:
    """The same from JSON that is already parsed, which has no lines. Raises BadInput."""
    try:
        checks = _read(document.Document("checks", "", value))
    except document.InvalidDocument as invalid:
        said = (f"{naming(each.field.replace('the file', 'checks'))} {each.message}" for each in invalid.problems)
        raise BadInput(printable(" ".join(said))) from invalid
    if len(checks.model_dump_json(exclude_defaults=True).encode()) > document.MAX_BYTES:
        raise BadInput(f"The checks come to more than {document.MAX_BYTES // 1024} KiB. Give fewer or shorter ones.")
    return checks


def without(checks: Acceptance, others: Acceptance) -> Acceptance:
    return Acceptance(
        commands=tuple(command for command in checks.commands if command not in others.commands),
        rows=tuple(row for row in checks.rows if row not in others.rows),
        tests={name: text for name, text in checks.tests.items() if others.tests.get(name) != text},
    )


def combined(old: Acceptance, new: Acceptance) -> Acceptance:
    """A new test file replaces an old one of the same name."""
    rows = [row.model_dump() for row in dict.fromkeys((*old.rows, *new.rows))]
    commands = list(dict.fromkeys((*old.commands, *new.commands)))
    try:
        return checks_from({"commands": commands, "rows": rows, "tests": old.tests | new.tests})
    except BadInput as error:
        raise BadInput(f"With the earlier run's checks there are too many. {error}") from error


def _read(parsed: document.Document) -> Acceptance:
    """A no-break space comes with a command copied from a page, and would fail the run after it is paid for."""
    checks = read_section(Acceptance, parsed)
    scripts: dict[document.Location, str] = {
        **{("commands", at): command for at, command in enumerate(checks.commands)},
        **{("rows", at, "run"): row.run for at, row in enumerate(checks.rows)},
    }
    pasted = [at for at, script in scripts.items() if "\N{NO-BREAK SPACE}" in _QUOTED.sub("", script)]
    if pasted:
        message = "holds a no-break space, which a shell takes for a letter. Type a plain space, or put it in quotes."
        raise document.InvalidDocument(parsed.source, [parsed.problem(at, message) for at in pasted])
    return checks
