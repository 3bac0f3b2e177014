"""A sandbox command in a template, as `check` gates and `run` steps write it."""

from pydantic import Field

from agents_runtime.core.events import Checked
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.language.commands import CommandTemplate
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope


class Shell(Section):
    run: CommandTemplate
    stdin: Template | None = None
    timeout_s: float = Field(30, gt=0, le=600)
    browser: bool = False

    def inspect_command(self, lint: Lint) -> None:
        lint.at("run").uses(self.run)
        lint.at("stdin").uses(self.stdin)

    async def execute(self, scope: Scope, topic: str, round_number: int) -> Checked:
        argv, wording = self.run.render_command(scope.visible)
        stdin = f"{self.stdin.render(scope.visible)}\n" if self.stdin else ""
        command = Command(argv, stdin.encode(), SandboxLimits(timeout_s=self.timeout_s), self.browser)
        about = Checked(step=scope.key, title=scope.title, round=round_number, command=wording, passed=False, output="")
        return await scope.world.execute(f"{scope.key}:{topic}", command, scope.workspace, about)
