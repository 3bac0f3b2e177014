"""A role that a person plays. They are shown the turn as a model would be, and their answer is read as a reply."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from agents_runtime.core.events import Answered
from agents_runtime.core.model import Function, JsonSchema, Message
from agents_runtime.language import forms
from agents_runtime.language.replies import Unusable
from agents_runtime.steps import people
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope

TRIES = 3
MAX_REPLY_CHARS = 50_000
ASKER = "The team"

T = TypeVar("T")


@dataclass(frozen=True)
class Turn:
    role: str
    messages: Sequence[Message]
    schema: JsonSchema | None = None
    functions: Sequence[Function] = ()


async def take(scope: Scope, topic: str, turn: Turn, read: Callable[[str], T]) -> tuple[T, str] | None:
    """What was read and the reply that it was read from; or None, after a notice, if the role must stand in."""
    fault, last = "", Answered(step="", text="")
    why = "gave no answer that could be used"
    for number in range(1, TRIES + 1):
        request = people.Request(ASKER, _shown(scope, turn, fault), seat=turn.role, max_size=MAX_REPLY_CHARS)
        last, reply = await _reply(scope, f"{topic}:person{number}", request, _shape(turn), last)
        if reply is None:
            why = "did not answer in time" if last.timed_out else "left this to the team"
            break
        try:
            return read(reply), reply
        except Unusable as unusable:
            fault = str(unusable)
    name = display_name(turn.role, scope.roles[turn.role])
    told = f"The person who plays {name} {why}, so the team's own {name} stands in."
    await scope.notify(f"{topic}:stand-in", told, is_open=True)
    return None


def _shown(scope: Scope, turn: Turn, fault: str) -> str:
    """A role's instructions are the creator's to keep closed, unless they were written for a person."""
    role = scope.roles[turn.role]
    parts = [role.instructions.strip()] if role.person else []
    parts += [f"You: {each.text}" if each.role == "assistant" else each.text for each in turn.messages]
    parts += [f"Your last answer could not be used. {fault}"] if fault else []
    return "\n\n".join(filter(None, parts))


def _shape(turn: Turn) -> JsonSchema | None:
    calls = [
        {"properties": {"tool": {"const": each.name}, "arguments": each.parameters}, "required": ["tool", "arguments"]}
        for each in turn.functions
    ]
    return {"anyOf": calls} if calls and not forms.alternatives(turn.schema) else turn.schema


async def _reply(
    scope: Scope, topic: str, request: people.Request, schema: JsonSchema | None, last: Answered
) -> tuple[Answered, str | None]:
    """The person's last answer, and all that they said as the reply that a model would have written."""
    if schema is None:
        answered = await _consult(scope, topic, replace(request, draft=last.text or ""))
        return answered, answered.text
    while shapes := forms.alternatives(schema):
        name: str | None = next(iter(shapes))
        if len(shapes) > 1:
            answered = await _consult(scope, topic, replace(request, kind="choose", options=tuple(shapes)))
            if (name := answered.text) not in shapes:
                return answered, None
            topic, request = f"{topic}+", replace(request, text=f"{request.text}\n\nYou chose: {name}")
        schema = shapes[name or ""]
    fields = forms.fields(schema)
    if not fields:
        return last, _as_json(schema, {})
    if len(fields) == 1 and (only := fields[0]).kind in ("choice", "text"):
        request = replace(request, text=f"{request.text}\n\n{only.hint}".strip(), max_size=only.max_chars)
        if only.options:
            request = replace(request, kind="choose", options=tuple(only.options))
        answered = await _consult(scope, topic, request)
        filled = {only.name: answered.text or ""}
    else:
        kept = tuple(each.model_copy(update={"value": last.values.get(each.name, "")}) for each in fields)
        answered = await _consult(scope, topic, replace(request, kind="form", fields=kept))
        filled = answered.values
    return answered, None if answered.text is None else _as_json(schema, filled)


async def _consult(scope: Scope, topic: str, request: people.Request) -> Answered:
    scope.world.count("calls")
    return await people.consult(scope, topic, request)


def _as_json(schema: Any, filled: Mapping[str, str]) -> str:
    return json.dumps(forms.value(schema, filled), ensure_ascii=False)
