"""Runs pieces of work at the same time, each on its own copy of the files, and merges them in template order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile

Branch = tuple[Scope, Callable[[Scope], Awaitable[Any]]]


async def run_together(scope: Scope, branches: Sequence[Branch], *, at_once: int) -> list[Any]:
    """Each branch's scope must come from `Scope.branch`. Files are merged even if the run is ending."""
    halt = scope.world.halt
    slots = asyncio.Semaphore(at_once)

    async def run(own: Scope, work: Callable[[Scope], Awaitable[Any]]) -> Any:
        async with slots:
            try:
                return await work(own)
            except EndRun as ending:
                halt.wind_down(ending)
                return ending

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(run(*branch)) for branch in branches]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        conflict = _merge(scope, [own for own, _ in branches])
    outputs = [task.result() for task in tasks]
    if any(isinstance(output, EndRun) for output in outputs):
        halt.check()
    if conflict:
        raise EndRun(StopReason.FILE_CONFLICT, f"The branches of {scope.title!r} disagree. {conflict}")
    return outputs


def _merge(scope: Scope, branches: Sequence[Scope]) -> str | None:
    """Returns the first conflict. The earlier branch's file is the one that stays."""
    base = scope.workspace.snapshot()
    conflicts = []
    for branch in branches:
        for path, content in branch.workspace.changes_since(base).items():
            try:
                if scope.workspace.get(path) not in (base.get(path), content):
                    raise BadFile(f"Two of them wrote {path}.")
                scope.workspace.apply({path: content})
            except BadFile as error:
                conflicts.append(str(error))
    return next(iter(conflicts), None)
