"""`value`: gives a name to an expression, so that later steps need not repeat it."""

from typing import Any

from agents_runtime.language.rendering import Expression
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class Value(Step):
    kind = "value"

    value: Expression

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("value").uses(self.value)
        return set()

    async def perform(self, scope: Scope) -> Any:
        return self.value.evaluate(scope.visible)
