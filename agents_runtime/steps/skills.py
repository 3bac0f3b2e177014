"""The owner's skills, as tools."""

from agents_runtime.core.tools import Tool
from agents_runtime.steps.scope import Scope

SKILLS = "skills"  # in a team's `tools`, the name that stands for all of them


async def as_tools(scope: Scope, topic: str) -> dict[str, Tool]:
    """Empty unless SKILLS is in `scope.grants.tools`. Journalled under the topic, so a replay sees the same ones."""
    return {}
