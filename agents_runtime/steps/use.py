"""`use`: a tool is called with arguments from the template, and no model."""

import json
from typing import Any

from agents_runtime.language.bounds import RenderError, timed
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.steps import skills
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.steps.tooling import granted, use_tool


class Use(Step):
    kind = "use"

    use: Template
    arguments: dict[str, Template] | Expression = {}

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("use").uses(self.use)
        if "{" not in self.use.source:
            lint.at("use").tool(self.use.source)
        for template in self.arguments.values() if isinstance(self.arguments, dict) else [self.arguments]:
            lint.at("arguments").uses(template)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        name = self.use.render(scope.visible)
        if not (tool := granted(scope).get(name) or (await skills.as_tools(scope, "skills")).get(name)):
            output = f"{name[:80]!r} is not a tool of this run."
            await scope.notify("missing", output)
            return {"ok": False, "output": output}
        returned = await use_tool(scope, "use", tool, self._arguments(scope, tool.parameters.get("properties", {})))
        return {"ok": returned.ok, "output": returned.output}

    def _arguments(self, scope: Scope, parameters: dict[str, Any]) -> dict[str, Any]:
        """For a parameter that does not take text, the filled-in template is read as JSON."""
        if isinstance(self.arguments, Expression):
            if not isinstance(whole := self.arguments.evaluate(scope.visible), dict):
                raise RenderError(f"{self.arguments.source} is not a mapping")
            return whole
        with timed():
            return {
                name: template.render(scope.visible)
                if parameters.get(name, {}).get("type", "string") == "string"
                else _value(template, scope)
                for name, template in self.arguments.items()
            }


def _value(template: Template, scope: Scope) -> Any:
    text = template.render(scope.visible)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # the tool's parameters will refuse it, by name
