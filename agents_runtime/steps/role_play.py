"""`role_play`: one role gives instructions and another carries them out, until the first says that the task is done."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from agents_runtime.core.model import JsonSchema, estimate_tokens
from agents_runtime.language import lapses, replies
from agents_runtime.language.counts import Count, between
from agents_runtime.language.lapses import Lapse
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps import transcript
from agents_runtime.steps.asking import NoUsableReply, Question, ask
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import Scope

INSTRUCTOR, SOLVER = "instructor", "solver"
DONE = "DONE"
MAX_INSTRUCTION_CHARS = 1_000
MAX_PERSONA_CHARS = 80
CHARS_PER_WORD = 10  # generous, so that a model which keeps to the words it is given stays within the characters

_FIELDS = {INSTRUCTOR: "instruction", SOLVER: "solution"}
_PARTS = {
    INSTRUCTOR: "You are {own}. {other} does the work, and you direct it with one short instruction at a time.",
    SOLVER: "You are {own}. {other} gives you one instruction at a time, and you carry it out.",
}
_CORRECTIONS = {
    (INSTRUCTOR, Lapse.ROLE_FLIP): "You are the one who instructs. Do none of the work yourself.",
    (INSTRUCTOR, Lapse.REPETITION): "Do not repeat an instruction. Ask for a different part of the task.",
    (INSTRUCTOR, Lapse.COURTESY): "Leave out thanks and farewells. Give an instruction, or say that the task is done.",
    (SOLVER, Lapse.ROLE_FLIP): "You are the one who does the work. Give no instructions.",
    (SOLVER, Lapse.REPETITION): "Do not repeat what has been said. Write the result of this instruction.",
    (SOLVER, Lapse.EMPTY_PROMISE): "Do not say what you will do. Write the result itself.",
    (SOLVER, Lapse.COURTESY): "Leave out thanks and farewells. Write the result itself.",
}
_LAPSES = {
    Lapse.ROLE_FLIP: "took the other's role",
    Lapse.REPETITION: "repeated what had been said",
    Lapse.EMPTY_PROMISE: "promised work without doing it",
    Lapse.COURTESY: "offered only courtesies",
}
_ENDINGS: dict[str, str] = {
    "done": "the instructor said that the task is done",
    "message_limit": "it reached its limit of messages",
    "token_limit": "it reached its limit of tokens",
    "unusable_reply": "a role gave no usable reply",
    **{lapse: f"a role {words}, and no corrections were left" for lapse, words in _LAPSES.items()},
}


class Casting(Section):
    instructor: str
    solver: str
    task: Template
    instructor_as: Template | None = None  # who the role is in this conversation; by default, its title
    solver_as: Template | None = None
    max_messages: Annotated[Count, between(2, 400)] = Count(40)
    max_tokens: Annotated[Count, between(1, 200_000)] = Count(20_000)  # of all that is said
    max_message_chars: Annotated[Count, between(100, 20_000)] = Count(4_000)
    corrections: Annotated[Count, between(0, 10)] = Count(2)  # of one message


class RolePlay(Step):
    kind = "role_play"

    role_play: Casting

    @property
    def speakers(self) -> Sequence[str]:
        return [self.role_play.instructor, self.role_play.solver]

    def inspect_own(self, lint: Lint) -> set[str]:
        lint = lint.at("role_play")
        for key, value in self.role_play:
            if key in _FIELDS:
                lint.at(key).role(value)
            else:
                lint.at(key).uses(value.expression if isinstance(value, Count) else value)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        play = _Play(scope, self.role_play, self.role_play.task.render(scope.visible))
        try:
            reason = await play.converse()
        except NoUsableReply as ending:
            await scope.notify("unusable", ending.detail)
            reason = "unusable_reply"
        counts = {lapse.value: play.counts[lapse] for lapse in Lapse}
        pairs = [
            {"instruction": asked["text"], "solution": solved["text"], "cut": asked["cut"] or solved["cut"]}
            for asked, solved in zip(play.messages[::2], play.messages[1::2], strict=False)
        ]
        text = f"The conversation ended because {_ENDINGS[reason]}. Instructions solved: {len(pairs)}."
        await scope.mark_openly("ended", "conversation_ended", text, reason=reason, counts=counts, pairs=len(pairs))
        cast = {side: play.persona(side) for side in _FIELDS}
        return {
            "task": play.task,
            **cast,
            "messages": play.messages,
            "pairs": pairs,
            "reason": reason,
            "counts": counts,
        }


@dataclass
class _Play:
    scope: Scope
    casting: Casting
    task: str
    messages: list[dict[str, Any]] = field(default_factory=list)  # a lapse is left out: models copy what they see
    counts: Counter[Lapse] = field(default_factory=Counter)

    async def converse(self) -> str:
        """Returns why it ended."""
        casting, values = self.casting, self.scope.visible
        max_messages, corrections = casting.max_messages.evaluate(values), casting.corrections.evaluate(values)
        tokens_left = casting.max_tokens.evaluate(values)
        correction, in_a_row = "", 0
        for number in itertools.count(1):
            if len(self.messages) >= max_messages:
                break
            if tokens_left <= 0:
                return "token_limit"
            side = SOLVER if len(self.messages) % 2 else INSTRUCTOR
            text, _ = await ask(self.scope, f"message{number}", self._question(side, correction))
            if side == INSTRUCTOR and _signals_done(text):
                return "done"
            tokens_left -= estimate_tokens(text)
            if not (lapse := self._lapse(side, text)):
                is_cut = not self._is_person(side) and len(text) >= self._max_chars(side)
                self.messages.append({"role": side, "text": text.strip(), "cut": is_cut})
                correction, in_a_row = "", 0
                continue
            self.counts[lapse] += 1
            notice = f"{self.persona(side)} {_LAPSES[lapse]}, so that message is set aside."
            await self.scope.notify(f"message{number}:lapse", notice)
            if (in_a_row := in_a_row + 1) > corrections:
                return lapse.value
            correction = _CORRECTIONS[side, lapse]
        return "message_limit"

    def persona(self, side: str) -> str:
        template, role = getattr(self.casting, f"{side}_as"), self._role(side)
        given = " ".join(template.render(self.scope.visible).split())[:MAX_PERSONA_CHARS] if template else ""
        return given or display_name(role, self.scope.roles[role])

    def _role(self, side: str) -> str:
        return self.casting.instructor if side == INSTRUCTOR else self.casting.solver

    def _is_person(self, side: str) -> bool:
        return self._role(side) in self.scope.people

    def _max_chars(self, side: str) -> int:
        most = self.casting.max_message_chars.evaluate(self.scope.visible)
        return min(most, MAX_INSTRUCTION_CHARS) if side == INSTRUCTOR else most

    def _lapse(self, side: str, text: str) -> Lapse | None:
        if self._is_person(side):
            return None
        earlier = [message["text"] for message in self.messages if message["role"] == side]
        if side == INSTRUCTOR:
            return lapses.of_instruction(text, earlier)
        return lapses.of_solution(text, self.messages[-1]["text"], earlier)

    def _question(self, side: str, correction: str) -> Question[str]:
        other = SOLVER if side == INSTRUCTOR else INSTRUCTOR
        opening = f"{_PARTS[side].format(own=self.persona(side), other=self.persona(other))}\n\nThe task: {self.task}"
        if self.scope.revision:
            opening += f"\n\nAn earlier conversation was not accepted. {self.scope.revision.feedback}"
        lines = [transcript.Line(message["role"].title(), message["text"]) for message in self.messages]
        closing = f"{self._request(side)} {correction}".strip()
        wordings = transcript.wordings(opening, lines, side.title(), closing=closing)
        max_chars = self._max_chars(side)
        max_tokens = max_chars // 2 + 50
        if self._is_person(side):
            return Question(self._role(side), wordings, replies.read_text, max_output_tokens=max_tokens)
        schema = _schema(_FIELDS[side], max_chars, may_end=side == INSTRUCTOR and bool(self.messages))
        read = partial(_read, _FIELDS[side], schema, max_chars)
        return Question(self._role(side), wordings, read, schema, max_tokens)

    def _request(self, side: str) -> str:
        if side == SOLVER:
            return "Carry out that instruction now."
        if not self.messages:
            return "Give your first instruction."
        ending = f"reply {DONE}" if self._is_person(side) else "set done to true"
        return f"Give your next instruction. Only if all of the task is finished, {ending}."


def _schema(name: str, max_chars: int, *, may_end: bool) -> JsonSchema:
    """A server that enforces it ends a runaway reply at `maxLength`, where a limit on tokens would waste it."""
    text = {"type": "string", "description": f"at most {max_chars // CHARS_PER_WORD} words", "maxLength": max_chars}
    fields = {"done": {"type": "boolean", "default": False}, name: text | {"default": ""}} if may_end else {name: text}
    return {"type": "object", "required": list(fields), "additionalProperties": False, "properties": fields}


def _read(name: str, schema: JsonSchema, max_chars: int, reply: str) -> str:
    """Plain text will do as well: a rule gives that, and so may a model whose server enforces no schema."""
    text = replies.read_text(reply)
    if re.search(rf'\{{\s*"(?:done|{name})"\s*:', text):
        fields = replies.read_json(text, schema)
        text = DONE if fields.get("done") else fields[name]
    if not text.strip():
        raise replies.Unusable(f"The {name} was empty.")
    if len(text) > max_chars:
        raise replies.Unusable(f"The {name} was longer than {max_chars:,} characters.")
    return text


def _signals_done(text: str) -> bool:
    """The word alone, or in capitals on the last line. Inside a sentence it is no signal."""
    *earlier, last = text.strip().splitlines()
    word = last.strip(" *`.!<>")
    return (word if earlier else word.upper()) == DONE
