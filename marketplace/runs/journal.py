"""The engine's Journal, in PostgreSQL, fenced by a lease."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from django.db import DataError, IntegrityError, InterfaceError, OperationalError, connection, transaction

from agents_runtime.core.journal import Entry, JournalLost
from marketplace import database
from marketplace.batching import Together
from marketplace.runs import leases, queries, recording, watching
from marketplace.runs.models import Run

T = TypeVar("T")
Write = tuple[leases.Lease, Entry]

# It waits for no lock, so it needs no order of locking, and one busy run does not hold up the rest.
_APPEND = """
WITH given AS (
    SELECT * FROM json_to_recordset(%s) AS (run uuid, token int, key text, type text, event text, private text)
), held AS (
    SELECT id FROM runs_run WHERE (id, lease_token) IN (SELECT run, token FROM given) AND ended_at IS NULL
    AND id = ANY(%s) FOR NO KEY UPDATE SKIP LOCKED
), numbered AS (
    UPDATE runs_run SET last_seq = last_seq + 1 WHERE id = ANY(ARRAY(SELECT id FROM held))
    RETURNING id, lease_token, last_seq, paused_until IS NOT NULL OR replay_at_once AS winds_down
), written AS (
    INSERT INTO runs_journalentry (run_id, seq, key, type, event, private)
    SELECT id, last_seq, key, type, event, private FROM numbered JOIN given ON (id, lease_token) = (run, token)
)
SELECT id, lease_token, winds_down FROM numbered
"""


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
            winds_down = await _append_plain((self._lease, entry)) if recording.is_plain(entry) else None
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


def append_all(writes: Sequence[Write]) -> list[bool | None]:
    """Plain entries of many runs. For each, whether its run is to wind down; or None if it was not written."""
    rows = [{"run": str(lease.run_id), "token": lease.token, **recording.columns(entry)} for lease, entry in writes]
    with suppress(DataError, IntegrityError), connection.cursor() as cursor:  # each then learns if it was at fault
        cursor.execute(_APPEND, [json.dumps(rows), [lease.run_id for lease, _ in writes]])
        written = {leases.Lease(run_id, token): winds_down for run_id, token, winds_down in cursor.fetchall()}
        return [written.get(lease) for lease, _ in writes]
    return [None] * len(writes)


_append_plain = Together[Write, bool | None](lambda writes: database.call(append_all, writes))
