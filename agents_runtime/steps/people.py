"""Asks a person something. The run waits for the answer without holding a worker."""

from dataclasses import dataclass

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import MAX_ANSWER_CHARS, WAIT_H, Answered, Asked, AskedKind, FormField
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip, printable
from agents_runtime.steps.scope import Scope

MAX_REQUEST_CHARS = 20_000
MAX_MISSED_DEADLINES = 2  # or someone who has walked away from a long chat would cost it a day a turn
APPROVE, DECLINE = "approve", "decline"


@dataclass(frozen=True)
class Request:
    asker: str  # as it is shown
    text: str
    kind: AskedKind = "answer"
    options: tuple[str, ...] = ()
    seat: str = ""  # the role whose person is asked; otherwise the buyer is
    draft: str = ""
    fields: tuple[FormField, ...] = ()
    max_size: int = MAX_ANSWER_CHARS
    deadline_h: float = WAIT_H
    wage_micros: int = 0


def answer_key(step: str) -> str:
    return f"{step}:answered"


def recorded_answer(scope: Scope, topic: str) -> Answered | None:
    recorded = scope.world.recorder.find(answer_key(_step(scope, topic)))
    return recorded.event if recorded and isinstance(recorded.event, Answered) else None


def was_asked(scope: Scope, topic: str) -> bool:
    return scope.world.recorder.find(f"{_step(scope, topic)}:asked") is not None


async def consult(scope: Scope, topic: str, request: Request) -> Answered:
    """The answer's text is None if the person left it to the team, or let the deadline pass."""
    if answered := recorded_answer(scope, topic):
        return answered
    # Missed deadlines only add up, so a replay passes over the same questions.
    is_away = request.seat and scope.world.recorder.missed_deadlines[request.seat] >= MAX_MISSED_DEADLINES
    if is_away and not was_asked(scope, topic):
        return Answered(step=_step(scope, topic), text=None, timed_out=True)
    asked = Asked(
        step=_step(scope, topic),
        role=request.asker,
        text=printable(clip(request.text, MAX_REQUEST_CHARS)),
        kind=request.kind,
        options=list(request.options),
        seat=request.seat,
        draft=printable(request.draft),
        fields=list(request.fields),
        max_size=request.max_size,
        deadline_h=request.deadline_h,
        wage_micros=request.wage_micros,
    )
    if request.wage_micros and not was_asked(scope, topic):
        async with scope.world.halt.interruptible():
            scope.world.budget.lend(await scope.world.budget.reserve_price(request.wage_micros, what="wage"))
    await scope.world.recorder.record(f"{asked.step}:asked", asked)
    raise EndRun(StopReason.AWAITING_ANSWER, f"{request.asker} asks: {asked.text}")


async def is_approved(scope: Scope, topic: str, *, asker: str, text: str) -> bool:
    """Waits even for a buyer who takes no questions. Silence is a no."""
    return (await consult(scope, topic, Request(asker, text, "approve", (APPROVE, DECLINE)))).text == APPROVE


def _step(scope: Scope, topic: str) -> str:
    return f"{scope.key}:{topic}" if topic else scope.key
