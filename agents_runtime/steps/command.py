"""`run`: a command in the sandbox, on a copy of the files, whose output later steps can read."""

from typing import Any

from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.shell import Shell


class RunCommand(Step, Shell):
    kind = "run"

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        self.inspect_command(lint)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        checked = await self.execute(scope, "run", 1)
        return {"passed": checked.passed, "output": checked.output}
