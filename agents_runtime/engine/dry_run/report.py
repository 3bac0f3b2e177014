"""What a dry run found. A `step` is a key such as `code[2]/write`, which ends in the step's id."""

from dataclasses import dataclass
from typing import Literal

from agents_runtime.core.model import Message
from agents_runtime.core.outcome import StopReason


@dataclass(frozen=True)
class DryCall:
    step: str
    title: str
    role: str
    messages: tuple[Message, ...]  # the role's instructions, and then the prompt
    reply: str

    @property
    def prompt(self) -> str:
        """All of the messages as one text."""
        return "\n\n".join(message.text for message in self.messages)


@dataclass(frozen=True)
class NotDone:
    """Something that a real run would have done, and what the dry run did about it."""

    kind: Literal["sandbox", "tool", "person", "memory", "step", "hire"]
    step: str
    text: str


@dataclass(frozen=True)
class DryRun:
    # `cut_short` says nothing against the team: the dry run met a limit of its own, or its stand-ins would not do.
    outcome: Literal["completed", "fault", "cut_short"]
    inputs: dict[str, str]  # with placeholders for those that were needed and not given
    calls: tuple[DryCall, ...]
    files: dict[str, str]  # path -> text, of those that the team wrote
    not_done: tuple[NotDone, ...]
    stop_reason: StopReason = StopReason.COMPLETED
    detail: str = ""  # the cause, unless it completed
    step_id: str = ""  # where it ended, unless it completed
