"""Asks a role for something until the reply can be used."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from agents_runtime.core.errors import EndRun
from agents_runtime.core.model import Function, JsonSchema, Message, Prompt
from agents_runtime.core.outcome import StopReason
from agents_runtime.effects.budget import USEFUL_OUTPUT_TOKENS
from agents_runtime.effects.calls import Call, room_for_reply
from agents_runtime.language import schemas
from agents_runtime.language.bounds import timed
from agents_runtime.language.replies import Unusable
from agents_runtime.steps import seats
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope

TRIES = 3

T = TypeVar("T")
Turns = Sequence[Message]

_UNFINISHED = {
    "truncated": "The reply was too long and was cut off. Write a shorter one that is complete.",
    "refused": "The model declined to answer.",
}


class NoUsableReply(EndRun):
    def __init__(self, detail: str) -> None:
        super().__init__(StopReason.UNUSABLE_REPLY, detail)


@dataclass(frozen=True)
class Question(Generic[T]):
    role: str
    wordings: Sequence[Turns]  # fullest first; the first that leaves room for a reply is sent
    read: Callable[[str], T]
    schema: JsonSchema | None = None
    max_output_tokens: int | None = None
    functions: tuple[Function, ...] = ()


async def ask(scope: Scope, topic: str, question: Question[T]) -> tuple[T, str]:
    """Returns what was read and the reply that it was read from."""
    role = scope.roles[question.role]
    model = scope.model_of(question.role)
    name = display_name(question.role, role)
    if (reply_by_person := await _by_person(scope, topic, question)) is not None:
        return reply_by_person
    if (reply_by_rule := await _by_rule(scope, topic, question)) is not None:
        return reply_by_rule
    wanted = min(question.max_output_tokens or 4 * USEFUL_OUTPUT_TOKENS, model.spec.max_output_tokens)
    fault = ""
    for number in range(1, TRIES + 1):
        for turns in question.wordings:
            messages = _messages(role.instructions, turns, question.schema, _from_the_buyer(scope), fault)
            if room_for_reply(model, prompt := Prompt(messages, question.schema, question.functions)) >= wanted:
                break
        key = f"{scope.key}:{topic}#{number}"
        reply = await scope.world.call(
            Call(key, scope.key, scope.title, name, model, prompt, question.max_output_tokens)
        )
        try:
            if reply.finish != "complete":
                raise Unusable(_UNFINISHED[reply.finish])
            return question.read(reply.text), reply.text
        except Unusable as unusable:
            fault = str(unusable)
            await scope.notify(f"{topic}#{number}:unusable", f"The reply from {name} could not be used. {fault}")
    raise NoUsableReply(f"{name} gave no usable reply for {scope.title!r} in {TRIES} tries. {fault}")


async def _by_person(scope: Scope, topic: str, question: Question[T]) -> tuple[T, str] | None:
    if question.role not in scope.people:
        return None
    turns = [*question.wordings[0], *(Message("user", text) for text in _from_the_buyer(scope))]
    turn = seats.Turn(question.role, turns, question.schema, question.functions)
    return await seats.take(scope, topic, turn, question.read)


async def _by_rule(scope: Scope, topic: str, question: Question[T]) -> tuple[T, str] | None:
    role = scope.roles[question.role]
    values = {**scope.visible, "message": question.wordings[0][-1].text}
    with timed():
        rule = next((rule for rule in role.replies if not rule.when or rule.when.evaluate(values)), None)
    if not rule:
        return None
    name, text = display_name(question.role, role), rule.say.render(values)
    scope.world.count("calls")
    await asyncio.sleep(0)  # two roles that reply by rule never wait for anything else
    await scope.say(f"{topic}:rule", name, text)
    try:
        return question.read(text), text
    except Unusable as unusable:
        raise NoUsableReply(f"The rule of {name} gave no usable reply for {scope.title!r}. {unusable}") from unusable


def _from_the_buyer(scope: Scope) -> list[str]:
    """A recorded reply is found by its key, so a steer that came after it changes nothing in a replay."""
    parts = []
    if correction := scope.correction:
        parts.append(f"The buyer has corrected this step, and the correction comes before all else:\n{correction}")
    if steers := scope.world.recorder.steers:
        parts.append("\n".join(["The buyer has since told the team this, which comes before all else:", *steers]))
    return parts


def _messages(
    instructions: str, turns: Turns, schema: JsonSchema | None, from_the_buyer: Sequence[str], fault: str
) -> tuple[Message, ...]:
    # What varies comes last, so that a server can reuse its work on the rest. An unusable reply is not shown
    # again: models copy what they see.
    *earlier, last = turns
    parts = [last.text, *from_the_buyer]
    if schema is not None and fault:
        parts.append(f"Reply with only JSON that fits this schema: {json.dumps(schema, ensure_ascii=False)}")
    elif schema is not None:
        parts.append(f"Reply with only JSON: {schemas.outline(schema)}")
    if fault:
        parts.append(f"Your last reply could not be used. {fault}")
    return Message("system", instructions.strip()), *earlier, Message("user", "\n\n".join(parts))
