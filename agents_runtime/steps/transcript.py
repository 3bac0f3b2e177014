"""What was said in a conversation, and the part of it that one speaker's prompt holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents_runtime.core.model import Message, estimate_tokens
from agents_runtime.steps import window
from agents_runtime.steps.asking import Turns

LEFT_OUT = "[Earlier turns are left out.]"


@dataclass(frozen=True)
class Line:
    speaker: str
    text: str
    to: tuple[str, ...] | None = None  # who else hears it; None is everyone

    def is_heard_by(self, listener: str) -> bool:
        return self.to is None or listener == self.speaker or listener in self.to


def wordings(
    opening: str,
    lines: Sequence[Line],
    listener: str,
    *,
    closing: str = "",
    budget: int = window.DEFAULT_HISTORY_TOKENS,
) -> list[Turns]:
    """For a Question: the opening, the latest lines that the listener heard, and the closing."""
    heard = [line for line in lines if line.is_heard_by(listener)]
    return [
        _as_heard_by(listener, f"{opening}\n\n{LEFT_OUT}" if first else opening, heard[first:], closing)
        for first in window.shorter_and_shorter([estimate_tokens(line.text) for line in heard], budget)
    ]


def _as_heard_by(listener: str, opening: str, lines: Sequence[Line], closing: str) -> Turns:
    """The listener's own lines are the assistant's. The rest are joined, so that the two roles alternate."""
    messages: list[Message] = []
    heard = [opening]
    for line in lines:
        if line.speaker == listener:
            messages += [Message("user", "\n\n".join(heard) or "Go on."), Message("assistant", line.text)]
            heard = []
        else:
            heard.append(f"{line.speaker}: {line.text}")
    return [*messages, Message("user", "\n\n".join(filter(None, [*heard, closing])) or "Go on.")]
