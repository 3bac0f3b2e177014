"""What watchers are told of a run whose prompts are closed.

The recorder passes every event through here. Words that may be the creator's move to the entry's private part, where
only a replay finds them, unless the step that records them knows that they are not.
"""

from typing import Any

from agents_runtime.core import events
from agents_runtime.core.journal import Entry

CLOSED = "[Not shown: this team's prompts are closed.]"
_WITHHELD = "withheld"

STAND_INS: dict[str, dict[str, Any]] = {
    "call.settled": {"detail": ""},  # a provider's error can quote the request
    "review": {"reasons": []},
    "check": {"command": "", "output": CLOSED, "screenshot": None},  # a traceback quotes the command
    "message": {"text": CLOSED},
    "tool.called": {"arguments": {}},
    "tool.returned": {"output": CLOSED},
    "milestone": {"text": CLOSED, "data": {}},
    "notice": {"text": "The team met a setback and went on. The details are closed, like its prompts."},
}


def veiled(entry: Entry) -> Entry:
    event = entry.event
    if event.type not in STAND_INS or _is_the_platforms(event):
        return entry
    stand_ins = STAND_INS[event.type]
    if isinstance(event, events.Milestone):
        stand_ins = stand_ins | {"text": f"{event.name.replace('_', ' ').capitalize()}."}
    private = {**entry.private, _WITHHELD: event.model_dump(mode="json", include=set(stand_ins))}
    return Entry(key=entry.key, event=event.model_copy(update=stand_ins), private=private)


def unveiled(entry: Entry) -> Entry:
    if _WITHHELD not in entry.private:
        return entry
    return Entry(key=entry.key, event=entry.event.model_dump() | entry.private[_WITHHELD], private=entry.private)


def _is_the_platforms(event: events.Event) -> bool:
    if isinstance(event, events.CallSettled):
        return event.outcome != "failed"
    return isinstance(event, events.Checked) and event.step in (events.VERDICT_STEP, events.ACCEPTANCE_STEP)
