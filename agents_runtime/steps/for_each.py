"""`for_each`: the same steps for every item of a list."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.language.rendering import Expression, RenderError
from agents_runtime.steps.base import Name, Step, Steps, inspect_in_order, run_in_order
from agents_runtime.steps.branches import run_together
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

MAX_ITEMS = 200


class ForEach(Step):
    kind = "for_each"

    for_each: Expression
    item: Name = Field("item", alias="as")
    at_once: int = Field(1, ge=1, le=64)
    steps: Steps

    @property
    def nested(self) -> Sequence[Step]:
        return self.steps

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("for_each").uses(self.for_each)
        lint.at("as").names(self.item)
        inspect_in_order(self.steps, lint.seeing({self.item}).at("steps"))
        return set()

    async def perform(self, scope: Scope) -> list[Any]:
        items = self.for_each.evaluate(scope.visible)
        if not isinstance(items, list):
            raise RenderError(f"{self.for_each.source} is not a list")
        if len(items) > MAX_ITEMS:
            raise EndRun(StopReason.LIMIT_REACHED, f"{scope.title!r} has {len(items)} items; the most is {MAX_ITEMS}.")
        scope.world.count("steps", len(items))  # before making anything, since nested loops multiply
        scopes = [scope.item(index, {self.item: item}) for index, item in enumerate(items)]
        if self.at_once == 1:  # so each item sees the files of those before it
            return [await run_in_order(self.steps, own) for own in scopes]
        work = partial(run_in_order, self.steps)
        return await run_together(scope, [(own.branch(), work) for own in scopes], at_once=self.at_once)
