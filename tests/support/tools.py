"""Tools of the tests' own, and the moves that a scripted model makes with them."""

import json

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.tools import Tool, Toolbox, ToolResult


class Recording:
    """Gives a fixed result, and remembers the arguments of each use."""

    def __init__(self, name, result="done", description="", **traits):
        self.uses, self.result = [], result
        parameters = {"type": "object", "properties": {"query": {"type": "string"}, "limit": {"type": "integer"}}}
        self.tool = Tool(name, description or f"Does {name}.", parameters, self.run, **traits)

    async def run(self, use):
        self.uses.append(dict(use.arguments))
        result = await self.result(use) if callable(self.result) else self.result
        return ToolResult(result) if isinstance(result, str) else result


def having(*recordings, missing=None):
    return Belongings(Toolbox({each.tool.name: each.tool for each in recordings}, missing or {}))


def move(tool, **arguments):
    return json.dumps({"tool": tool, "arguments": arguments})
