"""`chat`: members talk about a topic until something ends it. docs/conversations.md gives the rules."""

from collections.abc import Sequence
from typing import Any

from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.talk.inspection import inspect
from agents_runtime.steps.talk.keys import Conversation
from agents_runtime.steps.talk.meeting import Meeting


class Chat(Step):
    kind = "chat"

    chat: Conversation

    @property
    def speakers(self) -> Sequence[str]:
        return self.chat.roles

    @property
    def nested(self) -> Sequence[Step]:
        return [step for member in self.chat.members for step in member.steps or ()]

    @property
    def runs_code(self) -> bool:
        return bool(self.chat.languages)

    def inspect_own(self, lint: Lint) -> set[str]:
        inspect(self.chat, lint.at("chat"))
        return set()

    async def perform(self, scope: Scope) -> list[dict[str, Any]]:
        return await Meeting(scope, self.chat).hold()
