"""Compares a receipt with its signatures and with a download."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from agents_runtime.core.events import FileRef
from agents_runtime.receipts import chain, document
from agents_runtime.receipts.download import CHECKS, JOURNAL, RECEIPT, Download, is_litter, normal
from agents_runtime.receipts.signatures import Json
from agents_runtime.receipts.statement import Statement
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.workspace.files import reference

MAX_HIRING_DEPTH = 16
MAX_JOURNAL_ENTRIES = 5_000_000


@dataclass(frozen=True)
class Problem:
    kind: str  # signature, signer, journal, checks, changed, missing, extra, withheld or rerun
    text: str
    path: str | None = None


@dataclass
class Comparison:
    """What a download was found to hold. Only what the receipt vouches for is kept."""

    problems: list[Problem] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    events: list[dict[str, Any]] | None = None
    acceptance: Acceptance | None = None


def authentic(receipt: Json, depth: int = 0) -> Statement:
    """The statement, if it and those of all that it hired are as they were signed. Raises `document.Forged`."""
    if depth > MAX_HIRING_DEPTH:
        raise document.Forged(f"Its hires are nested more than {MAX_HIRING_DEPTH} deep.")
    statement = document.opened(receipt)
    for hired in statement.hires:
        if authentic(hired, depth + 1).run.hired_by != statement.run.id:
            raise document.Forged("It holds the receipt of a run that it did not hire.")
    return statement


def compare(statement: Statement, download: Download) -> Comparison:
    found = Comparison()
    members = download.inside_its_folder([*map(normal, statement.files or ()), RECEIPT]).members
    try:
        _read_journal(statement, members, found)
        _read_checks(statement, members, found)
        manifest = _delivered(found.events) if statement.files is None else statement.files
    except (ValueError, LookupError, TypeError, RecursionError):
        found.problems.append(Problem("journal", "The signer vouches for events or checks that no store would write."))
        return found
    if manifest is None:
        remedy = "Once they are paid for, the download with the receipt has the events that name them."
        found.problems.append(Problem("withheld", f"The files were withheld when the receipt was signed. {remedy}"))
    else:
        _read_files(manifest, members, found)
    return found


def _read_journal(statement: Statement, members: Mapping[str, bytes | None], found: Comparison) -> None:
    if JOURNAL not in members:
        return
    content = members[JOURNAL] or b""
    most = min(max(statement.journal.entries, 0), MAX_JOURNAL_ENTRIES)
    if chain.over(islice(chain.lines_of(content), most + 1)) != statement.journal:
        found.problems.append(Problem("journal", "The events do not add up to the receipt's hash chain.", JOURNAL))
        return
    found.events = [dict(json.loads(line)["event"]) for line in chain.lines_of(content) if not chain.is_concealed(line)]


def _read_checks(statement: Statement, members: Mapping[str, bytes | None], found: Comparison) -> None:
    if CHECKS not in members:
        return
    line = (members[CHECKS] or b"").rstrip(b"\r\n")
    if reference(line).digest == statement.checks:
        found.acceptance = Acceptance.model_validate(json.loads(line)["checks"])
    else:
        found.problems.append(Problem("checks", "These are not the checks that the run was given.", CHECKS))


def _delivered(events: list[dict[str, Any]] | None) -> dict[str, FileRef] | None:
    endings = [event for event in events or () if event["type"] == "run.ended"]
    return TypeAdapter(dict[str, FileRef]).validate_python(endings[-1]["files"]) if endings else None


def _read_files(manifest: Mapping[str, FileRef], members: Mapping[str, bytes | None], found: Comparison) -> None:
    for path, file in sorted(manifest.items()):
        if normal(path) not in members:
            found.problems.append(Problem("missing", "It is in the receipt, but not in the download.", path))
        elif (content := members[normal(path)]) is None:
            found.problems.append(Problem("changed", "It is now a link or a special file.", path))
        elif reference(content) != file:
            found.problems.append(Problem("changed", "Its content is not what was delivered.", path))
        else:
            found.files[path] = content
    for path in sorted(members.keys() - {*map(normal, manifest), RECEIPT, JOURNAL, CHECKS}):
        if is_litter(path):
            found.ignored.append(path)
        else:
            found.problems.append(Problem("extra", "It is in the download, but not in the receipt.", path))
