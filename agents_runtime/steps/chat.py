"""`chat`: roles talk in turn about a topic."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from agents_runtime.core.model import Message
from agents_runtime.language import replies
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.asking import Question, Turns, ask
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

Transcript = list[dict[str, str]]


class Conversation(Section):
    members: tuple[str, ...] = Field(min_length=1, max_length=20)
    topic: Template
    speaker: Literal["round_robin"] = "round_robin"
    max_turns: int = Field(6, ge=1, le=1_000)


class Chat(Step):
    kind = "chat"

    chat: Conversation

    @property
    def speakers(self) -> Sequence[str]:
        return self.chat.members

    def inspect_own(self, lint: Lint) -> set[str]:
        for at, member in enumerate(self.chat.members):
            lint.at("chat", "members", at).role(member)
        lint.at("chat", "topic").uses(self.chat.topic)
        return set()

    async def perform(self, scope: Scope) -> Transcript:
        members = self.chat.members
        opening = f"A conversation between {', '.join(members)}. The topic:\n{self.chat.topic.render(scope.visible)}"
        if scope.revision:
            opening += f"\n\nAn earlier conversation was not accepted. {scope.revision.feedback}"
        transcript: Transcript = []
        for turn in range(self.chat.max_turns):
            speaker = members[turn % len(members)]
            question = Question(speaker, list(_shorter_and_shorter(opening, transcript, speaker)), replies.read_text)
            text, _ = await ask(scope, f"turn{turn + 1}", question)
            transcript.append({"role": speaker, "text": text})
        return transcript


def _shorter_and_shorter(opening: str, transcript: Transcript, speaker: str) -> Iterator[Turns]:
    """The topic with all the turns, then with the latest half of them, and so on down to one."""
    kept = len(transcript)
    yield _as_heard_by(speaker, opening, transcript)
    while kept := kept // 2:
        yield _as_heard_by(speaker, f"{opening}\n\n[Earlier turns are left out.]", transcript[-kept:])


def _as_heard_by(speaker: str, opening: str, transcript: Transcript) -> Turns:
    """The speaker's own turns are the assistant's. The rest are joined, so that the two roles alternate."""
    messages: list[Message] = []
    heard = [opening]
    for turn in transcript:
        if turn["role"] == speaker:
            messages += [Message("user", "\n\n".join(heard) or "Go on."), Message("assistant", turn["text"])]
            heard = []
        else:
            heard.append(f"{turn['role']}: {turn['text']}")
    return [*messages, Message("user", "\n\n".join(heard) or "Go on.")]
