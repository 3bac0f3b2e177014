"""Appends to a run's journal. Its ledger of calls and reviews, and its settlement, follow in the same transaction."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TypeVar, cast

from django.db import transaction
from django.utils import timezone

from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.core.text import printable
from agents_runtime.engine import history
from marketplace.runs import dispatch, queries, settlement, withholding
from marketplace.runs.models import JournalEntry, Run
from marketplace.runs.veil import Veil

E = TypeVar("E", bound=events.Event)

_CHANGING = [
    *("last_seq", "spent_micros", "reserved_micros", "paid_micros", "is_withheld"),
    *("status", "stop_reason", "detail", "verdict", "ended_at", "lease_expires_at", "waiting_until"),
    "paused_until",
]


def append(run: Run, entries: Sequence[Entry]) -> None:
    """The caller holds the run's row, locked. That is what numbers events without gaps and commits them in order."""
    rows, was_withheld = [], run.is_withheld
    for entry in entries:
        run.last_seq += 1
        rows.append(
            JournalEntry(
                run=run,
                seq=run.last_seq,
                key=entry.key,
                type=entry.event.type,
                event=entry.event.model_dump_json(),
                private=json.dumps(entry.private, ensure_ascii=False),
            )
        )
        _apply(run, entry.event)
    JournalEntry.objects.bulk_create(rows, batch_size=1000)
    run.save(update_fields=_CHANGING)
    if was_withheld and not run.is_withheld:
        for paid_for in (run, *withholding.lock_ended(withholding.same_deal(run))):
            withholding.reveal(paid_for)


def close_without_running(run: Run, reason: StopReason, detail: str) -> None:
    append(run, history.close_without_running(queries.entries(run), reason, detail, cap_micros=run.work_cap_micros))


def _apply(run: Run, event: events.Event) -> None:
    match event:
        case events.CallReserved():
            _open_call(run, _as_told(run, event), key=event.call)
        case events.CallSettled():
            _settle_call(run, event)
        case events.Reviewed():
            event = _as_told(run, event)
            fields = event.model_dump(include={"step", "title", "round", "reviewer", "verdict"})
            run.reviews.create(**fields, reasons=[printable(reason) for reason in event.reasons])
        case events.Asked():
            seat = run.seats.filter(role=event.seat).first()
            run.questions.create(step=event.step, event=_as_told(run, event).model_dump_json(), seat=seat)
        case events.Answered():
            run.questions.filter(step=event.step).update(is_open=False)
        case events.RunEnded():
            _end(run, _as_told(run, event))


def _as_told(run: Run, event: E) -> E:
    """Only the journal holds the words of a withheld run."""
    return cast("E", Veil(run.version.team).over_event(event)) if run.is_veiled else event


def _open_call(run: Run, event: events.CallReserved, *, key: str) -> None:
    run.reserved_micros += event.reserved_micros
    run.calls.create(
        key=key,
        title=event.title,
        role=event.role,
        model=event.model,
        input_rate=event.price.input,
        output_rate=event.price.output,
        cache_read_rate=event.price.cache_read,
        cache_write_rate=event.price.cache_write,
        nominal_price=event.price.nominal,
        reserved_micros=event.reserved_micros,
    )


def _settle_call(run: Run, event: events.CallSettled) -> None:
    still_open = run.calls.filter(key=event.call, outcome="")
    run.reserved_micros -= still_open.get().reserved_micros
    run.spent_micros += event.charged_micros
    still_open.update(
        **asdict(event.usage), **event.model_dump(include={"outcome", "estimated", "charged_micros", "absorbed_micros"})
    )


def _end(run: Run, event: events.RunEnded) -> None:
    run.status, run.stop_reason, run.verdict = event.status, event.stop_reason, event.verdict
    run.detail = printable(event.detail)
    run.ended_at, run.lease_expires_at, run.waiting_until, run.paused_until = timezone.now(), None, None, None
    run.questions.filter(is_open=True).update(is_open=False)
    if run.is_withheld and run.continues_id:  # its fee may pay for them too, and runs are locked before wallets
        withholding.lock_ended(withholding.same_deal(run))
    settlement.settle(run)
    if run.sealed_id and run.verdict == Verdict.VERIFIED:
        transaction.on_commit(lambda: dispatch.enqueue(run.pk, dispatch.SEAL_PASSED_TASK), robust=True)
