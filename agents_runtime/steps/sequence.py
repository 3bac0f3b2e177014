"""`steps`: several steps in order, so that one gate or condition can cover them all."""

from collections.abc import Sequence
from typing import Any

from agents_runtime.steps.base import Step, Steps, inspect_in_order, run_in_order
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class InOrder(Step):
    kind = "steps"

    steps: Steps

    @property
    def nested(self) -> Sequence[Step]:
        return self.steps

    def inspect_own(self, lint: Lint) -> set[str]:
        return inspect_in_order(self.steps, lint.at("steps"))

    async def perform(self, scope: Scope) -> Any:
        return await run_in_order(self.steps, scope)
