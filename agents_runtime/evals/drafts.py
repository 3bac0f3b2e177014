"""The versions of a delivery that a team's own gates looked at, and which of those objected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from agents_runtime.engine import history
from agents_runtime.sandbox.kit import project

MAX_GATES = 200
MAX_DRAFTS = 30


@dataclass
class Draft:
    files: dict[str, events.FileRef]
    failed_a_check: bool = False
    was_returned: bool = False


def drafts_in(entries: Sequence[Entry], delivered: Mapping[str, events.FileRef]) -> list[Draft]:
    """The delivery, then the others in order. Files make a draft once they have each program that it has.

    Drafts are told apart by their programs, so that a new README or test does not count one twice.
    """
    found = {_programs(delivered): Draft(dict(delivered))}
    needed = set(filter(project.is_program, delivered))
    gates = [(at, entry.event) for at, entry in enumerate(entries) if _is_gate(entry.event)]
    for at, gate in gates[:MAX_GATES] if needed else ():
        files = history.latest_files(entries[:at])
        if needed <= files.keys() and (len(found) < MAX_DRAFTS or _programs(files) in found):
            draft = found.setdefault(_programs(files), Draft(files))
            draft.failed_a_check |= isinstance(gate, events.Checked) and not gate.passed
            draft.was_returned |= isinstance(gate, events.Reviewed) and gate.verdict == "returned"
    return list(found.values()) if needed else []


def _programs(files: Mapping[str, events.FileRef]) -> frozenset[tuple[str, str]]:
    return frozenset((path, file.digest) for path, file in files.items() if project.is_program(path))


def _is_gate(event: events.Event) -> bool:
    if isinstance(event, events.Checked):
        return event.step not in (events.VERDICT_STEP, events.ACCEPTANCE_STEP)
    return isinstance(event, events.Reviewed)
