"""`for_each`: the same steps for every item of a list."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip
from agents_runtime.language.bounds import RenderError
from agents_runtime.language.filters import as_text
from agents_runtime.language.rendering import Expression
from agents_runtime.steps.base import Name, Step, Steps, inspect_in_order, run_in_order
from agents_runtime.steps.branches import run_together
from agents_runtime.steps.dependencies import Schedule, schedule
from agents_runtime.steps.exports import Exports
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile, clean_path

MAX_ITEMS = 200


class ForEach(Step):
    kind = "for_each"

    for_each: Expression
    item: Name = Field("item", alias="as")
    at_once: int = Field(1, ge=1, le=64)
    name: Expression | None = None  # of an item
    needs: Expression | None = None  # the names of the items that it must wait for
    exports: dict[str, Expression] = Field({}, max_length=10)  # path -> the records that an item adds to it
    steps: Steps

    @property
    def nested(self) -> Sequence[Step]:
        return self.steps

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("for_each").uses(self.for_each)
        lint.at("as").names(self.item)
        inside = lint.seeing({self.item})
        inside.at("name").uses(self.name)
        inside.at("needs").uses(self.needs)
        if (self.name is None) != (self.needs is None):
            lint.at("name" if self.name else "needs").fault("needs both `name` and `needs`, or neither.")
        after = inside.seeing(inspect_in_order(self.steps, inside.at("steps")))
        for path, records in self.exports.items():
            after.at("exports", path).uses(records)
            try:
                clean_path(path)
            except BadFile as error:
                lint.at("exports", path).fault(str(error))
        return set()

    async def perform(self, scope: Scope) -> list[Any]:
        items = self.for_each.evaluate(scope.visible)
        if not isinstance(items, list):
            raise RenderError(f"{self.for_each.source} is not a list")
        if len(items) > MAX_ITEMS:
            raise EndRun(StopReason.LIMIT_REACHED, f"{scope.title!r} has {len(items)} items; the most is {MAX_ITEMS}.")
        scope.world.count("steps", len(items))  # before making anything, since nested loops multiply
        scopes = [scope.item(index, {self.item: item}) for index, item in enumerate(items)]
        plan = await self._schedule(scope, scopes)
        exports = Exports(self.exports, len(items))
        try:
            outputs = await self._take_all(scope, scopes, plan, exports)
        except EndRun:
            if exports.finished:
                await exports.save(scope)
            raise
        await exports.save(scope)
        return outputs

    async def _take_all(
        self, scope: Scope, items: Sequence[Scope], plan: Schedule | None, exports: Exports
    ) -> list[Any]:
        async def take(index: int, own: Scope) -> Any:
            output = await run_in_order(self.steps, own)
            await exports.add(index, own)
            return output

        if self.at_once == 1 and plan is None:  # so each item sees the files of those before it
            return [await take(index, own) for index, own in enumerate(items)]
        branches = [(own.branch(), partial(take, index)) for index, own in enumerate(items)]
        return await run_together(scope, branches, at_once=self.at_once, schedule=plan)

    async def _schedule(self, scope: Scope, items: Sequence[Scope]) -> Schedule | None:
        if self.name is None or self.needs is None:
            return None
        names, needs = [], []
        for own in items:
            await asyncio.sleep(0)  # each expression may take its full time
            names.append(as_text(self.name.evaluate(own.visible)))
            if not isinstance(wanted := self.needs.evaluate(own.visible), list):
                raise RenderError(f"{self.needs.source} is not a list")
            needs.append([as_text(name) for name in wanted])
        plan = schedule(names, needs)
        if plan.circles:
            dropped = "; ".join(f"{name} does not wait for {other}" for name, other in plan.circles)
            await scope.notify("circles", f"Some items need each other in a circle, so {clip(dropped, 500)}.")
        return plan
