"""Appends the commonest entries of many runs in one statement, with the same effect as `recording.append`.

It leaves to that whatever is unusual: a run that is locked, and the calls of one that is veiled or on its own key.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import DataError, IntegrityError, connection

from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from marketplace import database
from marketplace.batching import Together
from marketplace.runs import recording
from marketplace.runs.leases import Lease

GATHER_S = 0.015

Write = tuple[Lease, Entry]

_WITH_NO_EFFECT = (events.TextWritten, events.StepStarted, events.StepFinished, events.FileWritten, events.Milestone)
_OF_CALLS = (events.CallReserved, events.CallSettled)

# It waits for no lock, so it needs no order of locking, and one busy run does not hold up the rest.
_APPEND = """
WITH given AS (
    SELECT *, json_populate_record(NULL::runs_call, call_columns) AS call FROM json_to_recordset(%s)
    AS (id uuid, lease_token int, key text, type text, event text, private text, call_columns json)
), held AS (
    SELECT given.* FROM runs_run run JOIN given USING (id, lease_token) WHERE run.id = ANY(%s) AND ended_at IS NULL
    AND (call_columns IS NULL OR NOT is_withheld AND hired_by_id IS NULL AND own_key_url = '')
    FOR NO KEY UPDATE OF run SKIP LOCKED
), opened AS (
    INSERT INTO runs_call (
        run_id, key, title, role, model, input_rate, output_rate, cache_read_rate, cache_write_rate, nominal_price,
        reserved_micros, outcome, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, estimated,
        charged_micros, absorbed_micros
    )
    SELECT held.id, new.key, title, role, model, input_rate, output_rate, cache_read_rate, cache_write_rate,
           nominal_price, reserved_micros, '', 0, 0, 0, 0, false, 0, 0
    FROM held, LATERAL (SELECT (call).*) new WHERE type = 'call.reserved'
    RETURNING run_id AS id, reserved_micros AS reserved, 0 AS spent
), settled AS (
    UPDATE runs_call SET
        (outcome, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, estimated, charged_micros,
         absorbed_micros) =
        ((call).outcome, (call).input_tokens, (call).output_tokens, (call).cache_read_tokens, (call).cache_write_tokens,
         (call).estimated, (call).charged_micros, (call).absorbed_micros)
    FROM held WHERE type = 'call.settled' AND run_id = held.id AND runs_call.key = (call).key AND outcome = ''
    RETURNING run_id AS id, -reserved_micros AS reserved, charged_micros AS spent
), changes AS (
    SELECT id, 0 AS reserved, 0 AS spent FROM held WHERE call_columns IS NULL
    UNION ALL TABLE opened UNION ALL TABLE settled
), numbered AS (
    UPDATE runs_run run
    SET last_seq = last_seq + 1, reserved_micros = reserved_micros + reserved, spent_micros = spent_micros + spent
    FROM changes WHERE run.id = changes.id AND run.id = ANY(%s)
    RETURNING run.id, lease_token, last_seq, paused_until IS NOT NULL OR replay_at_once AS winds_down
), written AS (
    INSERT INTO runs_journalentry (run_id, seq, key, type, event, private)
    SELECT id, last_seq, key, type, event, private FROM numbered JOIN held USING (id)
)
SELECT id, lease_token, winds_down FROM numbered
"""


def takes(entry: Entry) -> bool:
    return isinstance(entry.event, _WITH_NO_EFFECT + _OF_CALLS)


def append_all(writes: Sequence[Write]) -> list[bool | None]:
    """For each, whether its run is to wind down; or None if it was not written."""
    run_ids = [lease.run_id for lease, _ in writes]
    with suppress(DataError, IntegrityError), connection.cursor() as cursor:  # each then learns if it was at fault
        cursor.execute(_APPEND, [json.dumps([_row(*each) for each in writes]), run_ids, run_ids])
        written = {Lease(run_id, token): winds_down for run_id, token, winds_down in cursor.fetchall()}
        return [written.get(lease) for lease, _ in writes]
    return [None] * len(writes)


append = Together[Write, bool | None](lambda writes: database.call(append_all, writes), gather_s=GATHER_S)


def _row(lease: Lease, entry: Entry) -> dict[str, Any]:
    row: dict[str, Any] = {"id": str(lease.run_id), "lease_token": lease.token, **recording.columns(entry)}
    if isinstance(entry.event, events.CallReserved):
        row["call_columns"] = recording.opened(entry.event)
    elif isinstance(entry.event, events.CallSettled):
        row["call_columns"] = recording.settled(entry.event)
    return row
