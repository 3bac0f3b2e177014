"""`parallel`: steps that run at the same time and cannot see each other."""

from collections.abc import Sequence
from typing import Any

from agents_runtime.steps.base import Step, Steps
from agents_runtime.steps.branches import run_together
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class Parallel(Step):
    kind = "parallel"

    parallel: Steps

    @property
    def nested(self) -> Sequence[Step]:
        return self.parallel

    def inspect_own(self, lint: Lint) -> set[str]:
        return {name for at, step in enumerate(self.parallel) for name in step.inspect(lint.at("parallel", at))}

    async def perform(self, scope: Scope) -> dict[str, Any]:
        branches = {step.id: (scope.branch(), step.take) for step in self.parallel}
        try:
            outputs = await run_together(scope, list(branches.values()), at_once=len(branches))
        finally:
            for step in self.parallel:
                own = branches[step.id][0].values
                scope.values.update({inner.id: own[inner.id] for inner in step.walk() if inner.id in own})
        return dict(zip(branches, outputs, strict=True))
