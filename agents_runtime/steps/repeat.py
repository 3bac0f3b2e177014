"""`repeat`: the same steps again, on the files that the last pass left, until a condition holds."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Expression
from agents_runtime.steps.base import Name, Step, Steps, inspect_in_order, run_in_order
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class Repeat(Step):
    kind = "repeat"

    repeat: Annotated[Count, between(1, 200)]  # the most passes
    item: Name = Field("turn", alias="as")
    until: Expression | None = None
    steps: Steps

    @property
    def nested(self) -> Sequence[Step]:
        return self.steps

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("repeat").uses(self.repeat.expression)
        lint.at("as").names(self.item)
        inside = lint.seeing({self.item})
        inside.seeing(inspect_in_order(self.steps, inside.at("steps"))).at("until").uses(self.until)
        return set()

    async def perform(self, scope: Scope) -> list[Any]:
        outputs: list[Any] = []
        for index in range(self.repeat.evaluate(scope.visible)):
            turn = {"index": index, "number": index + 1, "previous": outputs[-1] if outputs else None}
            own = scope.item(index, {self.item: turn})
            outputs.append(await run_in_order(self.steps, own))
            if self.until and self.until.evaluate(own.visible):
                break
        return outputs
