"""The engine's Journal, in PostgreSQL, fenced by a lease."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import InterfaceError, OperationalError, transaction

from agents_runtime.core.journal import Entry, JournalLost
from marketplace import database
from marketplace.runs import bulk_recording, leases, queries, recording, watching
from marketplace.runs.models import Run

T = TypeVar("T")


@contextmanager
def lost_with_the_database() -> Iterator[None]:
    """So that the run is resumed later, and not failed."""
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        raise JournalLost(f"The database cannot be reached: {error}") from error


class LeasedJournal:
    """A run writes an entry before it does anything, so that is when it learns of a pause or a steer."""

    def __init__(self, lease: leases.Lease, wind_down: Callable[[], None] = lambda: None) -> None:
        self._lease = lease
        self._wind_down = wind_down

    async def load(self) -> list[Entry]:
        return await self._with_run(queries.entries)

    async def append(self, entry: Entry) -> None:
        with lost_with_the_database():
            winds_down = await bulk_recording.append((self._lease, entry)) if bulk_recording.takes(entry) else None
        if winds_down is None:
            await self._with_run(lambda run: recording.append(run, [entry]))
        elif winds_down:
            self._wind_down()
        watching.nudge(self._lease.run_id)

    async def _with_run(self, work: Callable[[Run], T]) -> T:
        @transaction.atomic
        def locked() -> tuple[Run, T]:
            run = leases.locked(self._lease)
            return run, work(run)

        with lost_with_the_database():
            run, result = await database.call(locked)
        if run.paused_until or run.replay_at_once:
            self._wind_down()
        return result
