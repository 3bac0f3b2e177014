"""The owner's skills, as a run sees them."""

import json

from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.skills import Skill
from agents_runtime.core.tools import Tool
from agents_runtime.skills import running
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import reference

SKILLS = "skills"  # in a team's `tools`, the name that stands for all of them


async def as_tools(scope: Scope, topic: str) -> dict[str, Tool]:
    """Empty unless SKILLS is in `scope.grants.tools`. Journalled under the topic, so a replay sees the same ones."""
    skills, reserved = await library(scope, topic), reserved_names(scope)
    return {name: running.as_tool(skill, skills) for name, skill in skills.items() if name not in reserved}


async def library(scope: Scope, topic: str) -> dict[str, Skill]:
    """The journal holds only a digest, so reading the same skills again and again stores them once."""
    registry, blobs = scope.world.belongings.skills, scope.world.blobs
    if registry is None or SKILLS not in scope.grants.tools:
        return {}

    async def read() -> str:
        try:
            content = json.dumps([skill.model_dump(mode="json") for skill in await registry.latest()]).encode()
        except BadInput as error:
            raise EndRun(StopReason.PLATFORM_FAULT, str(error)) from error
        await blobs.put(digest := reference(content).digest, content)
        return digest

    stored = json.loads(await blobs.get(await scope.once(topic, read)))
    return {each["name"]: Skill.model_validate(each) for each in stored}


def reserved_names(scope: Scope) -> set[str]:
    toolbox = scope.world.belongings.tools
    return {SKILLS, *(name.partition(".")[0] for name in (*toolbox.ready, *toolbox.missing))}
