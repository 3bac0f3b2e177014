"""What the roles of an `act` step are told: the task, the few tools that suit it, and the latest moves and results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from agents_runtime.core.model import Function, Message, estimate_tokens
from agents_runtime.core.text import clip
from agents_runtime.language import moves, relevance, replies
from agents_runtime.language.moves import Move
from agents_runtime.steps import window
from agents_runtime.steps.asking import Question, Turns

FINISH = moves.taking_text("finish", "Ends the work, once the task is done.", "answer", 20_000)
FIND_TOOLS = moves.taking_text("find_tools", "Looks for other tools, by what they should do.", "query", 200)
LEFT_OUT = "[Earlier moves are left out.]"
MAX_SHOWN_MOVE_CHARS = 4_000


def _text(max_chars: int, meaning: str) -> dict[str, Any]:
    return {"type": "string", "maxLength": max_chars, "description": meaning}


def _all_of(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "required": list(fields), "additionalProperties": False, "properties": fields}


_STEPS_LEFT = {"type": "array", "minItems": 1, "maxItems": 6, "items": _text(200, "one step that is still to do")}
_FIRST_PLAN = _all_of(plan=_STEPS_LEFT)
_NEXT_PLAN = _all_of(criticism=_text(300, "what the last result shows, and what is wrong"), plan=_STEPS_LEFT)


@dataclass(frozen=True)
class Exchange:
    """A move and its result, which a prompt holds together or not at all."""

    move: Move
    ok: bool
    output: str
    warning: str = ""

    @property
    def said(self) -> str:
        return clip(self.move.text, MAX_SHOWN_MOVE_CHARS)

    @property
    def heard(self) -> str:
        return f"{'Result' if self.ok else 'Failure'} of {self.move.tool}:\n{self.output}\n\n{self.warning}".strip()


@dataclass
class Agent:
    task: str
    history_tokens: int
    exchanges: list[Exchange] = field(default_factory=list)
    plan: list[str] = field(default_factory=list)
    criticism: str = ""

    def relevant(self, functions: Mapping[str, Function], at_most: int) -> list[Function]:
        """Half suit the latest move and the rest the task. They keep their order, so that the prompt changes little."""
        if len(functions) <= at_most:
            return list(functions.values())
        descriptions = {name: each.description for name, each in functions.items()}
        lately = " ".join([*self.plan[:1], *(each.said for each in self.exchanges[-1:])])
        for_now = relevance.ranked(lately, descriptions)[: (at_most + 1) // 2] if lately else []
        chosen = list(dict.fromkeys([*for_now, *relevance.ranked(self.task, descriptions)]))[:at_most]
        return [*(each for name, each in functions.items() if name in chosen), FIND_TOOLS]

    def planning(self, role: str, offered: Sequence[Function]) -> Question[Any]:
        schema = _NEXT_PLAN if self.exchanges else _FIRST_PLAN
        tools = "\n".join(f"- {each.name}: {each.description}" for each in offered)
        opening = f"A colleague works one step at a time, with these tools:\n{tools}\n\nThe task:\n{self.task}"
        request = (
            f"The plan was:\n{_listed(self.plan)}\n\nCriticise the last move, and list the steps that are left."
            if self.exchanges
            else "List the fewest steps that do the task."
        )
        wordings = [
            [Message("user", "\n\n".join([told, *(f"{each.said}\n{each.heard}" for each in kept), request]))]
            for told, kept in self._windows(opening)
        ]
        return Question(role, wordings, partial(replies.read_json, schema=schema), schema, max_output_tokens=1_024)

    def moving(
        self,
        role: str,
        offered: Sequence[Function],
        allowed: Mapping[str, Function],
        *,
        is_native: bool,
        max_tokens: int | None,
    ) -> Question[Move]:
        opening = ("" if is_native else f"Your tools:\n{moves.menu(offered)}\n\n") + f"The task:\n{self.task}"
        advice = f"{self.criticism}\nThe plan:\n{_listed(self.plan)}\n\n".lstrip() if self.plan else ""
        wordings = [_turns(told, kept, f"{advice}Make the next move.") for told, kept in self._windows(opening)]

        def read(reply: str) -> Move:
            if is_native and FINISH.name in allowed and '"tool"' not in reply:
                return Move(FINISH.name, {"answer": replies.read_text(reply)})
            return moves.read(reply, allowed)

        if is_native:
            return Question(role, wordings, read, max_output_tokens=max_tokens, functions=tuple(offered))
        return Question(role, wordings, read, moves.schema(offered), max_tokens)

    def _windows(self, opening: str) -> Iterator[tuple[str, list[Exchange]]]:
        sizes = [estimate_tokens(each.said + each.heard) for each in self.exchanges]
        for first in window.shorter_and_shorter(sizes, self.history_tokens):
            yield f"{opening}\n\n{LEFT_OUT}" if first else opening, self.exchanges[first:]


def _turns(opening: str, exchanges: Sequence[Exchange], closing: str) -> Turns:
    told = [opening, *(each.heard for each in exchanges)]
    messages = [
        message
        for before, exchange in zip(told, exchanges, strict=False)
        for message in (Message("user", before), Message("assistant", exchange.said))
    ]
    return [*messages, Message("user", f"{told[-1]}\n\n{closing}")]


def _listed(plan: Sequence[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(plan, 1))
