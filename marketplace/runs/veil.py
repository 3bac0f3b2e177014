"""What is told of a run to somebody who has not paid for its work.

This is an allow-list. A kind of event or a field that it does not name is hidden, and so is any word that a model or
a program could have chosen: a reply, a review's reasons, a check's output, even a file's name.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import Any

from agents_runtime.core.events import ACCEPTANCE_STEP, VERDICT_STEP, Event
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason
from agents_runtime.steps.people import APPROVE, DECLINE
from agents_runtime.steps.question import AskBuyer
from agents_runtime.steps.roles import display_name
from agents_runtime.template import Team

WITHHELD = "[Withheld until the delivery is paid for.]"

Fields = Mapping[str, Any]

# These are told as they are. `step`, `call` and the fields of `Veil._names` are told once they have been vetted.
_SHOWN = {
    "run.started": "format team goal cap_micros inputs",
    "step.started": "",
    "step.finished": "skipped",
    "call.reserved": "model price max_output_tokens reserved_micros is_tool",
    "call.text": "",
    "call.settled": "outcome usage estimated charged_micros absorbed_micros",
    "call.reused": "",
    "file.written": "",
    "files.planned": "",
    "review": "round verdict",
    "check": "round passed",
    "question.asked": "deadline_h",
    "question.answered": "text comment values timed_out",
    "wage.paid": "charged_micros",
    "hire.started": "hire team title version reserved_micros",
    "hire.ended": "hire stop_reason verdict charged_micros is_cut_short",
    "hire.reused": "hire team title",
    "message": "",
    "tool.called": "",
    "tool.returned": "ok",
    "milestone": "",
    "recorded": "",
    "notice": "",
    "run.ended": "status stop_reason verdict cap_micros spent_micros",
}
# In place of hidden fields, so that an event keeps its shape.
_STAND_INS: dict[str, dict[str, Any]] = {
    "run.started": {"files": {}},
    "step.finished": {"changed": {}},
    "call.text": {"text": ""},
    "call.settled": {"detail": ""},
    "call.reused": {"text": WITHHELD},
    "file.written": {"path": "", "file": {"digest": "", "size": 0}},
    "files.planned": {"paths": []},
    "review": {"reasons": []},
    "check": {"command": "", "output": WITHHELD, "screenshot": None},
    "message": {"text": WITHHELD, "to": None},
    "tool.called": {"arguments": {}},
    "tool.returned": {"output": WITHHELD, "changed": {}},
    "milestone": {"name": "withheld", "text": "The team reached a milestone.", "data": {}},
    "notice": {"text": "The team left a note, which is withheld with its work."},
    "run.ended": {"detail": "", "outputs": {}, "files": {}},
}
# Other titles of the platform's checks name a file.
_VERDICT_TITLES = {
    "Every planned file is there",
    "No file is a placeholder",
    "It starts",
    "The server starts",
    "The page loads with no console error",
    "Its tests pass",
    "The earlier tests still pass",
    "Its tests fail once the code is gutted",
}
_ENDINGS_IN_OUR_WORDS = {StopReason.STOPPED, StopReason.TIME_LIMIT, StopReason.SANDBOX_UNAVAILABLE}
_IDENTIFIER = re.compile(r"[^\W\d]\w*")


class Veil:
    """A name is shown if the team's file has it word for word, since that was written before the run."""

    def __init__(self, team: Team, *, hides_order: bool = False) -> None:
        """`hides_order`: its goal, inputs and checks are the words of a withheld run that hired it."""
        self._hides_order = hides_order
        steps = list(team.walk())
        self._labels = {step.id: step.label for step in steps}
        self._questions = {step.question.source for step in steps if isinstance(step, AskBuyer)}
        roles = {"", *(display_name(name, role) for name, role in team.roles.items())}
        role = _among(roles, "A role")
        tool = _among(set(team.all_tools), "a tool")
        self._names: dict[str, Callable[[str], str]] = {"role": role, "reviewer": role, "tool": tool, "id": self._id}

    def over(self, event: Fields) -> dict[str, Any]:
        """For an event as JSON. One of an unknown kind becomes `recorded`, so that the numbers have no gap."""
        kind = event["type"]
        told = {name: event[name] for name in ("seq", "at") if name in event} | {"withheld": True}
        if kind not in _SHOWN:
            return told | {"type": "recorded", "step": ""}
        told |= {"type": kind, **_STAND_INS.get(kind, {})}
        told |= {name: event[name] for name in _SHOWN[kind].split() if name in event}
        told |= {name: vet(event[name]) for name, vet in self._names.items() if name in event}
        told |= {name: self._key(event[name]) for name in ("step", "call") if name in event}
        if "title" in event and "title" not in told:
            told["title"] = self._title(event)
        return told | self._exceptions(event)

    def over_event(self, event: Event) -> Event:
        return Entry(key="", event=self.over(event.model_dump(mode="json"))).event

    def _exceptions(self, event: Fields) -> dict[str, Any]:
        """Words that are the buyer's own, the creator's or the platform's."""
        match event["type"], event.get("step"):
            case "run.started", _ if self._hides_order:
                return {"goal": WITHHELD, "inputs": {}}
            case "check", step if step == ACCEPTANCE_STEP and not self._hides_order:
                return {"command": event["command"]}
            case (("message" | "notice"), ""):  # a steer, or a pause
                return {name: event[name] for name in ("role", "text") if name in event}
            case "question.asked", _:
                text = event["text"] if event["text"] in self._questions else WITHHELD
                is_approval = event.get("kind") == "approve"
                return {"text": text} | ({"kind": "approve", "options": [APPROVE, DECLINE]} if is_approval else {})
            case "run.ended", _ if event["stop_reason"] in _ENDINGS_IN_OUR_WORDS:
                return {"detail": event["detail"]}
        return {}

    def _title(self, event: Fields) -> str:
        step, title = event["step"], str(event["title"])
        if step == ACCEPTANCE_STEP:
            return "An acceptance check" if self._hides_order else title
        if step == VERDICT_STEP:
            return title if title in _VERDICT_TITLES else "A check of the final files"
        innermost = _IDENTIFIER.findall(step.partition(":")[0])[-1:]
        return next((self._labels[each] for each in innermost if each in self._labels), "A step")

    def _key(self, key: str) -> str:
        """A team that was written during the run has ids of a model's choosing, and a topic can name a player."""
        if key in (VERDICT_STEP, ACCEPTANCE_STEP):
            return key
        position, colon, topic = key.partition(":")
        return _IDENTIFIER.sub(lambda found: self._id(found[0]), position) + (colon and f":{_digest(topic)}")

    def _id(self, step_id: str) -> str:
        return step_id if step_id in self._labels else _digest(step_id)


def _among(known: set[str], otherwise: str) -> Callable[[str], str]:
    return lambda name: name if name in known else otherwise


def _digest(text: str) -> str:
    return f"x{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"
