"""`text`: fills in a template with no model call, for documents made from what the team has already said."""

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.language.rendering import Template
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile, clean_path


class Text(Step):
    kind = "text"

    text: Template
    writes: Template | None = None

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("text").uses(self.text)
        lint.at("writes").path(self.writes)
        return set()

    async def perform(self, scope: Scope) -> str:
        text = self.text.render(scope.visible)
        if self.writes:
            try:
                path = clean_path(self.writes.render(scope.visible))
            except BadFile as error:
                raise EndRun(StopReason.TEMPLATE_ERROR, f"Step {self.id!r} cannot save its file: {error}") from error
            await scope.write(path, f"{text}\n")
        return text
