"""Following a run live. Events are always read from PostgreSQL by number, so each arrives once and in order.

A process has one listener for the workers' nudges, and one query a second for those that were lost.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import Error as DatabaseError
from redis import RedisError

from marketplace import database
from marketplace.batching import Together
from marketplace.runs import queries
from marketplace.runs.models import Run

LOOK_ANYWAY_S = 1
CHECK_ACCESS_EVERY_S = 5  # a token can be revoked, and a session ended, while somebody watches
NUDGE_TIMEOUT_S = 1
EVENTS_AT_ONCE = 100
_GROUP = "runs"

Page = list[dict[str, Any]]

logger = logging.getLogger(__name__)


class AccessEnded(Exception):
    pass


@Together
async def nudge(run_ids: Sequence[UUID]) -> list[None]:
    """Nobody need wait for it."""
    with suppress(RedisError, OSError):  # watchers also look on their own
        async with asyncio.timeout(NUDGE_TIMEOUT_S):
            await get_channel_layer().group_send(_GROUP, {"type": "journals.grew", "runs": list(map(str, run_ids))})
    return [None] * len(run_ids)


@Together
async def _next_page(places: Sequence[tuple[UUID, int]]) -> list[queries.Page]:
    return await database.call(queries.pages, places, most=EVENTS_AT_ONCE)


async def pages(
    run_id: UUID, *, after: int, may_watch: Callable[[], object], idle_s: float | None = None
) -> AsyncGenerator[Page]:
    """Up to the run's last event. A page is empty if nothing has happened for a while. Raises AccessEnded.

    The next page is read only when this one has been taken, so a slow watcher costs one page of memory.
    """
    checked_at = time.monotonic()
    with _watching(run_id, after) as watcher:
        while True:
            if time.monotonic() - checked_at >= CHECK_ACCESS_EVERY_S:
                if not await database.call(may_watch):
                    raise AccessEnded
                checked_at = time.monotonic()
            if not watcher.is_behind.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(idle_s or CHECK_ACCESS_EVERY_S):
                        await watcher.is_behind.wait()
            if not watcher.is_behind.is_set():
                yield []
                continue
            watcher.is_behind.clear()
            page, is_last = await _next_page((run_id, watcher.after))
            if page:
                watcher.after = page[-1]["seq"]
                yield page
            if is_last:
                return
            if len(page) == EVENTS_AT_ONCE:
                watcher.is_behind.set()


def watcher_count() -> int:
    return sum(len(each) for lookout in list(_lookouts.values()) for each in list(lookout.watchers.values()))


@dataclass(eq=False)
class _Watcher:
    after: int
    is_behind: asyncio.Event = field(default_factory=asyncio.Event)


class _Lookout:
    """Wakes the watchers on one event loop."""

    def __init__(self) -> None:
        self.watchers: dict[UUID, set[_Watcher]] = defaultdict(set)
        self.tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._look())]

    async def _listen(self) -> None:
        while True:
            try:
                await self._pass_on_nudges(get_channel_layer())
            except (RedisError, OSError):
                await asyncio.sleep(LOOK_ANYWAY_S)

    async def _pass_on_nudges(self, layer: Any) -> None:
        channel = await layer.new_channel()
        try:
            await layer.group_add(_GROUP, channel)
            while True:
                for run_id in (await layer.receive(channel))["runs"]:
                    for watcher in self.watchers.get(UUID(run_id), ()):
                        watcher.is_behind.set()
        finally:
            with suppress(RedisError, OSError):
                await layer.group_discard(_GROUP, channel)

    async def _look(self) -> None:
        while True:
            await asyncio.sleep(LOOK_ANYWAY_S)
            try:
                places = await database.call(_places, list(self.watchers))
            except DatabaseError as error:
                logger.warning("The watched runs could not be looked at: %s", error)
                continue
            for run_id, last_seq, ended_at in places:
                for watcher in self.watchers.get(run_id, ()):
                    if watcher.after < last_seq or ended_at:
                        watcher.is_behind.set()


_lookouts: dict[asyncio.AbstractEventLoop, _Lookout] = {}


@contextmanager
def _watching(run_id: UUID, after: int) -> Iterator[_Watcher]:
    loop, watcher = asyncio.get_running_loop(), _Watcher(after)
    lookout = _lookouts[loop] = _lookouts.get(loop) or _Lookout()
    lookout.watchers[run_id].add(watcher)
    watcher.is_behind.set()
    try:
        yield watcher
    finally:
        lookout.watchers[run_id].remove(watcher)
        if not lookout.watchers[run_id]:
            del lookout.watchers[run_id]
        if not lookout.watchers:
            for task in _lookouts.pop(loop).tasks:
                task.cancel()


def _places(run_ids: Collection[UUID]) -> list[tuple[UUID, int, object]]:
    return list(Run.objects.filter(pk__in=run_ids).values_list("pk", "last_seq", "ended_at"))
