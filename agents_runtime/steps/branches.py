"""Runs pieces of work at the same time, each on its own copy of the files, and merges them in a fixed order."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from agents_runtime.core.errors import EndRun
from agents_runtime.core.outcome import StopReason
from agents_runtime.steps.dependencies import Schedule
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile, Workspace

Branch = tuple[Scope, Callable[[Scope], Awaitable[Any]]]


@dataclass
class _Copy:
    files: Workspace
    began_with: Workspace
    finished: asyncio.Event = field(default_factory=asyncio.Event)


async def run_together(
    scope: Scope, branches: Sequence[Branch], *, at_once: int, schedule: Schedule | None = None
) -> list[Any]:
    """Each branch's scope must come from `Scope.branch`. Files are merged even if the run is ending.

    A branch sees the files of those that it is scheduled after and of no other, whichever happens to finish first.
    One that waits for a person holds up only those, so several people can be asked at once.
    """
    halt = scope.world.halt
    slots = asyncio.Semaphore(at_once)
    schedule = schedule or Schedule([set() for _ in branches], [])
    order = schedule.order
    copies = [_Copy(own.workspace, own.workspace.snapshot()) for own, _ in branches]
    waits: dict[int, EndRun] = {}

    async def run(index: int) -> Any:
        (own, work), copy = branches[index], copies[index]
        earlier = [copies[other] for other in order if other in schedule.after[index]]
        for other in earlier:
            await other.finished.wait()
        _merge(copy.files, earlier)  # a conflict among them comes up again at the end
        copy.began_with = copy.files.snapshot()
        async with slots:
            try:
                if len(waits) >= at_once or not waits.keys().isdisjoint(schedule.after[index]):
                    return waits.setdefault(index, next(iter(waits.values())))
                return await work(own)
            except EndRun as ending:
                if ending.reason is StopReason.AWAITING_ANSWER:
                    waits[index] = ending
                else:
                    halt.wind_down(ending)
                return ending
            finally:
                copy.finished.set()

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(run(index)) for index in range(len(branches))]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        conflict = _merge(scope.workspace, (copies[index] for index in order))
    outputs = [task.result() for task in tasks]
    if any(isinstance(output, EndRun) for output in outputs):
        halt.check()
        raise waits[min(waits)]
    if conflict:
        raise EndRun(StopReason.FILE_CONFLICT, f"The branches of {scope.title!r} disagree. {conflict}")
    return outputs


def _merge(merged: Workspace, copies: Iterable[_Copy]) -> str | None:
    """Returns the first conflict. The earlier branch's file is the one that stays."""
    conflicts = []
    for copy in copies:
        for path, content in copy.files.changes_since(copy.began_with).items():
            try:
                if merged.get(path) not in (copy.began_with.get(path), content):
                    raise BadFile(f"Two of them wrote {path}.")
                merged.apply({path: content})
            except BadFile as error:
                conflicts.append(str(error))
    return next(iter(conflicts), None)
