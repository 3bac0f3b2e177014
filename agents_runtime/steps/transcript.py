"""What was said in a conversation, and the part of it that one speaker's prompt holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from agents_runtime.core.model import TYPICAL_BYTES_PER_TOKEN, Message, estimate_tokens
from agents_runtime.core.text import clip
from agents_runtime.steps import window
from agents_runtime.steps.asking import Turns

LEFT_OUT = "[Earlier turns are left out.]"


@dataclass(frozen=True)
class Line:
    speaker: str
    text: str
    to: tuple[str, ...] | None = None  # who else hears it; None is everyone
    result_of: "Line | None" = field(default=None, repr=False, compare=False)  # the two are kept or dropped together

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @cached_property
    def as_said(self) -> Message:
        return Message("assistant", self.text)

    @cached_property
    def as_heard(self) -> Message:
        return Message("user", f"{self.speaker}: {self.text}")

    def is_heard_by(self, listener: str) -> bool:
        return self.to is None or listener == self.speaker or listener in self.to


def wordings(
    opening: str,
    lines: Sequence[Line],
    listener: str,
    *,
    closing: str = "",
    budget: int = window.DEFAULT_HISTORY_TOKENS,
    latest: int = 1,
    summary: str = "",
) -> list[Turns]:
    """For a Question: the opening, the latest lines that the listener heard, and the closing.

    `summary` stands in for the lines that are `dropped`.
    """
    heard = [line for line in lines if line.is_heard_by(listener)]
    starts, sizes = _exchanges(heard)
    gap = f"[Earlier turns, in short: {summary}]" if summary else LEFT_OUT
    choices = [heard[starts[first] :] for first in window.shorter_and_shorter(sizes, budget, latest)]
    if sizes and sizes[-1] > budget:  # for a model that cannot hold even the newest
        share = budget * TYPICAL_BYTES_PER_TOKEN // (2 * len(choices[-1])) + 1
        choices.append([replace(line, text=clip(line.text, share)) for line in choices[-1]])
    return [
        _as_heard_by(listener, f"{opening}\n\n{gap}" if len(kept) < len(heard) else opening, kept, closing)
        for kept in choices
    ]


def dropped(lines: Sequence[Line], budget: int, latest: int = 1) -> int:
    """How many of the oldest lines the budget has no room for."""
    starts, sizes = _exchanges(lines)
    return starts[window.first_kept(sizes, budget, latest)]


def recent(lines: Sequence[Line], budget: int) -> str:
    """The lines that fit, as one text."""
    first = dropped(lines, budget)
    return "\n\n".join([*[LEFT_OUT] * bool(first), *(f"{line.speaker}: {line.text}" for line in lines[first:])])


def _exchanges(lines: Sequence[Line]) -> tuple[list[int], list[int]]:
    """Where each begins, and its tokens. A line, its result and all that lies between them are one exchange."""
    if not any(line.result_of for line in lines):
        return list(range(len(lines) + 1)), [line.tokens for line in lines]
    places = {id(line): at for at, line in enumerate(lines)}
    starts: list[int] = []
    for at, line in enumerate(lines):
        cause = places.get(id(line.result_of), at)
        while starts and starts[-1] > cause:
            starts.pop()
        if cause >= at:
            starts.append(at)
    starts.append(len(lines))
    return starts, [sum(line.tokens for line in lines[start:end]) for start, end in pairwise(starts)]


def _as_heard_by(listener: str, opening: str, lines: Sequence[Line], closing: str) -> Turns:
    """The listener's own lines are the assistant's. The rest are joined, so that the two roles alternate."""
    messages: list[Message] = []
    heard = [Message("user", opening)]
    for line in lines:
        if line.speaker == listener:
            messages += _joined(heard), line.as_said
            heard = []
        else:
            heard.append(line.as_heard)
    return [*messages, _joined([each for each in (*heard, Message("user", closing)) if each.text])]


def _joined(heard: Sequence[Message]) -> Message:
    if len(heard) == 1 and heard[0].text:
        return heard[0]
    return Message("user", "\n\n".join(each.text for each in heard) or "Go on.")
