"""The sandbox commands that examine and call a skill. Their other half is `sandbox/kit/skills`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace

from agents_runtime.core.outbound import HttpRequest, HttpResponse, Outbound, Unreachable
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.core.skills import Skill
from agents_runtime.core.tools import Tool, ToolResult, ToolUse

# In the order that they are taken. Nothing runs the code before the scan has passed it.
EXAMINATIONS = {
    "scan": "Static scan",
    "tests": "Tests",
    "strength": "The tests could fail",
    "trial": "Trial with the other skills",
}
_LIMITS = SandboxLimits(timeout_s=60)


def examination(stage: str, skill: Skill) -> Command:
    return Command(("skill", stage), skill.model_dump_json().encode(), _LIMITS)


def as_files(skills: Iterable[Skill]) -> dict[str, bytes]:
    return {f"{skill.name}.json": skill.model_dump_json().encode() for skill in skills}


def as_tool(skill: Skill, library: Mapping[str, Skill]) -> Tool:
    """It sees its arguments and none of the run's files. One with hosts runs no code but what was approved."""

    async def run(use: ToolUse) -> ToolResult:
        command = Command(("skill", "call", skill.name), json.dumps(use.arguments).encode(), _LIMITS)
        if skill.hosts:
            command = replace(command, outbound=use.outbound if skill.sends else _reading_only(use.outbound))
        result = await use.sandbox.run(command, as_files([skill] if skill.hosts else library.values()))
        if result.passed:
            return ToolResult(result.stdout.decode(errors="replace"))
        return ToolResult(f"The skill failed. {result.report()}", ok=False)

    return Tool(
        skill.name,
        skill.description,
        skill.schema_of_arguments,
        run,
        acts=lambda _: skill.sends,
        hosts=skill.hosts,
    )


def _reading_only(outbound: Outbound) -> Outbound:
    async def send(request: HttpRequest) -> HttpResponse:
        if not request.only_reads:
            raise Unreachable("This skill was approved only to read. One that sends anything must declare `sends`.")
        return await outbound(request)

    return send
