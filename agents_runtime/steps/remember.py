"""`remember`: keeps a text for later steps and later runs. No model is called."""

from typing import Annotated

from pydantic import Field

from agents_runtime.core.memory import MAX_MEMORY_CHARS, MOST_IMPORTANCE, USUAL_IMPORTANCE, Kind, Note
from agents_runtime.core.text import clip, printable
from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Template
from agents_runtime.steps import remembering
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

_CLIP_MARK_CHARS = 50


class Remember(Step):
    kind = "remember"

    remember: Template
    as_kind: Kind = Field("fact", alias="as")
    topic: Template | None = None
    name: Template | None = None
    importance: Annotated[Count, between(1, MOST_IMPORTANCE)] = Count(USUAL_IMPORTANCE)

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("remember").uses(self.remember)
        lint.at("topic").uses(self.topic)
        lint.at("name").uses(self.name)
        lint.at("importance").uses(self.importance.expression)
        return set()

    async def perform(self, scope: Scope) -> str | None:
        """Returns the text that was kept."""
        text = self.remember.render(scope.visible).strip()
        if not text:
            return None
        if len(text) > MAX_MEMORY_CHARS:
            if self.as_kind == "skill":  # part of a program is of no use
                await scope.notify("long", f"A skill of more than {MAX_MEMORY_CHARS:,} characters was not remembered.")
                return None
            text = clip(text, MAX_MEMORY_CHARS - _CLIP_MARK_CHARS)
        note = Note(
            self.as_kind,
            printable(text),
            remembering.topic_from(self.topic, scope),
            remembering.label_from(self.name, scope),
            self.importance.evaluate(scope.visible),
        )
        await remembering.keep(scope, "note", note)
        return note.text
