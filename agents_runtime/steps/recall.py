"""`recall`: what the team has remembered, in this run or an earlier one, that bears most on a query."""

from typing import Annotated

from pydantic import Field

from agents_runtime.core.memory import KINDS, MAX_QUERY_CHARS, Kind, Query
from agents_runtime.core.text import printable
from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Template
from agents_runtime.steps import remembering
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class Recall(Step):
    kind = "recall"

    recall: Template
    topic: Template | None = None
    kinds: tuple[Kind, ...] = Field(KINDS, min_length=1, max_length=len(KINDS))
    limit: Annotated[Count, between(1, 50)] = Count(5)
    only_relevant: bool = False

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("recall").uses(self.recall)
        lint.at("topic").uses(self.topic)
        lint.at("limit").uses(self.limit.expression)
        return set()

    async def perform(self, scope: Scope) -> list[dict[str, str]]:
        query = Query(
            printable(self.recall.render(scope.visible)[:MAX_QUERY_CHARS]),
            remembering.topic_from(self.topic, scope),
            self.kinds,
            self.limit.evaluate(scope.visible),
            self.only_relevant,
        )
        notes = await remembering.recall(scope, query)
        return [{"kind": note.kind, "name": note.name, "text": note.text} for note in notes]
