"""One use of a tool by a step: checked, approved if it acts outside, done at most once, and its files kept."""

import hashlib
import itertools
import json
from dataclasses import replace
from typing import Any

from agents_runtime.core.events import ToolCalled, ToolReturned
from agents_runtime.core.outbound import Outbound
from agents_runtime.core.text import clip, well_formed
from agents_runtime.core.tools import Tool, ToolResult, ToolUse
from agents_runtime.effects.tool_calls import attempt, unsent_key
from agents_runtime.language import schemas
from agents_runtime.steps import people
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile, Changes, clean_path, reference

SHOWN_OUTPUT_CHARS = 4_000
KEPT_OUTPUT_CHARS = 1_000_000
MAX_APPROVED_CHARS = 16_000  # whoever approves an act is shown all of it
OUTPUTS_FOLDER = "tool-output"


def granted(scope: Scope) -> dict[str, Tool]:
    return {tool.name: tool for name in scope.grants.tools for tool in scope.world.belongings.tools.named(name)}


async def use_tool(
    scope: Scope, topic: str, tool: Tool, arguments: dict[str, Any], *, role: str = "", is_open: bool = False
) -> ToolReturned:
    """A use that fails is a result like any other, for the team to read. `is_open`: a model chose the arguments."""
    # Nothing is done outside, in the buyer's name, out of their sight.
    is_open = is_open or tool.is_outside or bool(tool.hosts)
    world, key = scope.world, f"{scope.key}:{topic}"
    world.count("calls")

    async def keep(result: ToolResult) -> None:
        await _keep(scope, key, tool, result, is_open=is_open)

    if not world.recorder.find(key):
        earlier = list(itertools.takewhile(world.recorder.find, (f"{key}.{number}" for number in itertools.count(1))))
        begun = sum(not world.recorder.find(unsent_key(name)) for name in earlier)
        if refusal := await _refusal(scope, f"{topic}.{begun + 1}", tool, arguments, role, is_repeat=begun > 0):
            await keep(ToolResult(refusal, ok=False))
        else:
            use = ToolUse(arguments, scope.workspace.snapshot(), world.sandbox, _outbound(scope, tool))
            called = ToolCalled(call=key, step=scope.key, role=role, tool=tool.name, arguments=arguments)
            await attempt(world, f"{key}.{len(earlier) + 1}", called, tool, use, keep, is_open=is_open)

    recorded = world.recorder.find(key)
    assert recorded
    assert isinstance(recorded.event, ToolReturned)
    changed = recorded.event.changed.items()
    await scope.save(topic, {path: await world.blobs.get(file.digest) if file else None for path, file in changed})
    return recorded.event


def _outbound(scope: Scope, tool: Tool) -> Outbound:
    """A tool with hosts of its own has the buyer's secrets only in a run that was granted all those hosts by name."""
    send = scope.world.belongings.tools.reach(scope.grants.hosts if tool.hosts is None else tool.hosts)
    if set(tool.hosts or ()) <= set(scope.grants.hosts):
        return send
    return lambda request: send(replace(request, uses_secrets=False))


async def _refusal(
    scope: Scope, name: str, tool: Tool, arguments: dict[str, Any], role: str, *, is_repeat: bool
) -> str | None:
    if faults := schemas.faults(arguments, tool.parameters):
        return f"The arguments do not fit {tool.name}. {' '.join(faults)}"
    if not tool.acts(arguments) or (tool.is_among(scope.grants.unasked) and not is_repeat):
        return None
    act = f"{tool.name} with {json.dumps(arguments, indent=2, ensure_ascii=False)}"
    if len(act) > MAX_APPROVED_CHARS:
        return f"This is too long for a person to approve. Keep it under {MAX_APPROVED_CHARS:,} characters."
    if is_repeat:
        text = f"The run was interrupted during this, so it may already have happened. Do it again?\n\n{act}"
        refusal = "This was interrupted and may or may not have happened. The buyer chose not to repeat it."
    else:
        text, refusal = f"May the team do this?\n\n{act}", "The buyer did not approve this, so it was not done."
    topic = f"{name}.{_digest(act)}"  # an approval is of this act, whatever a replay arrives at
    return None if await people.is_approved(scope, topic, asker=role or "The team", text=text) else refusal


async def _keep(scope: Scope, key: str, tool: Tool, result: ToolResult, *, is_open: bool) -> None:
    output, ok = well_formed(result.output), result.ok
    try:
        changes = _fitting(scope, result.changes)
    except BadFile as error:
        output, ok, changes = f"{output}\n[Its files were not kept. {error}]".strip(), False, {}
    if scope.is_closed and not (ok or is_open):  # an error can quote the arguments, and a file would be the buyer's
        output = clip(output, SHOWN_OUTPUT_CHARS)
    elif len(output) > SHOWN_OUTPUT_CHARS:
        path = f"{OUTPUTS_FOLDER}/{_digest(output)[:8]}.txt"
        try:
            changes = _fitting(scope, {**changes, path: clip(output, KEPT_OUTPUT_CHARS).encode()})
            output = f"{clip(output, SHOWN_OUTPUT_CHARS)}\n[All of the output is in {path}.]"
        except BadFile:
            output = clip(output, SHOWN_OUTPUT_CHARS)
    for content in changes.values():
        if content is not None:
            await scope.world.blobs.put(reference(content).digest, content)
    changed = {path: None if content is None else reference(content) for path, content in changes.items()}
    returned = ToolReturned(call=key, step=scope.key, tool=tool.name, ok=ok, output=output, changed=changed)
    await scope.world.recorder.record(key, returned, is_open=is_open)


def _digest(text: str) -> str:
    return hashlib.sha256(well_formed(text).encode()).hexdigest()[:32]


def _fitting(scope: Scope, changes: Changes) -> Changes:
    after = scope.workspace.snapshot()
    after.apply({clean_path(path): content for path, content in changes.items()})
    return after.changes_since(scope.workspace)
