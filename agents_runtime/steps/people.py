"""Asks a person something. The run waits for the answer without holding a worker."""

from dataclasses import dataclass

from agents_runtime.core.errors import EndRun
from agents_runtime.core.events import Answered, Asked, AskedKind
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip, printable
from agents_runtime.steps.scope import Scope

MAX_REQUEST_CHARS = 20_000
APPROVE, DECLINE = "approve", "decline"


@dataclass(frozen=True)
class Request:
    asker: str  # as it is shown
    text: str
    kind: AskedKind = "answer"
    options: tuple[str, ...] = ()
    seat: str = ""  # the role whose person is asked; otherwise the buyer is


def answer_key(step: str) -> str:
    return f"{step}:answered"


async def consult(scope: Scope, topic: str, request: Request) -> Answered:
    """The answer's text is None if the person left it to the team, or let the deadline pass."""
    step = f"{scope.key}:{topic}" if topic else scope.key
    recorder = scope.world.recorder
    if (recorded := recorder.find(answer_key(step))) and isinstance(recorded.event, Answered):
        return recorded.event
    text = printable(clip(request.text, MAX_REQUEST_CHARS))
    asked = Asked(
        step=step, role=request.asker, text=text, kind=request.kind, options=list(request.options), seat=request.seat
    )
    await recorder.record(f"{step}:asked", asked)
    raise EndRun(StopReason.AWAITING_ANSWER, f"{request.asker} asks: {text}")


async def is_approved(scope: Scope, topic: str, *, asker: str, text: str) -> bool:
    """Waits even for a buyer who takes no questions. Silence is a no."""
    return (await consult(scope, topic, Request(asker, text, "approve", (APPROVE, DECLINE)))).text == APPROVE
