"""Appends to a run's journal. Its ledger of calls and reviews, and its settlement, follow in the same transaction."""

import json
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, TypeVar, cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents_runtime.core import events
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import Status, StopReason, Verdict
from agents_runtime.core.text import printable
from agents_runtime.engine import history
from marketplace.earnings.models import Policy
from marketplace.runs import dispatch, queries, settlement, withholding
from marketplace.runs.models import JournalEntry, News, Question, Run

LOOK_AT_HIRES_AFTER = timedelta(hours=1)  # a hire that ends wakes its employer, so this is only a net

E = TypeVar("E", bound=events.Event)

_CHANGING = [
    *("last_seq", "spent_micros", "reserved_micros", "paid_micros", "is_withheld"),
    *("status", "stop_reason", "detail", "verdict", "ended_at", "lease_expires_at", "waiting_until"),
    *("paused_until", "hired_micros", "put_off_ending"),
]


def append(run: Run, entries: Sequence[Entry]) -> None:
    """The caller holds the run's row, locked. That is what numbers events without gaps and commits them in order."""
    rows, was_withheld = [], run.is_withheld
    for entry in _due_now(run, entries):
        run.last_seq += 1
        rows.append(JournalEntry(run=run, seq=run.last_seq, **columns(entry)))
        _apply(run, entry.event)
    JournalEntry.objects.bulk_create(rows, batch_size=1000)
    run.save(update_fields=_CHANGING)
    if was_withheld and not run.is_withheld:
        for paid_for in (run, *withholding.lock_ended(withholding.same_deal(run))):
            withholding.reveal(paid_for)


def columns(entry: Entry) -> dict[str, str]:
    event, private = entry.event.model_dump_json(), json.dumps(entry.private, ensure_ascii=False)
    return {"key": entry.key, "type": entry.event.type, "event": event, "private": private}


def opened(event: events.CallReserved) -> dict[str, Any]:
    """The columns of its Call that come from this event."""
    price = event.price
    return {
        **event.model_dump(include={"title", "role", "model", "reserved_micros"}),
        "key": event.call,
        "input_rate": price.input,
        "output_rate": price.output,
        "cache_read_rate": price.cache_read,
        "cache_write_rate": price.cache_write,
        "nominal_price": price.nominal,
    }


def settled(event: events.CallSettled) -> dict[str, Any]:
    """Likewise."""
    amounts = event.model_dump(include={"outcome", "estimated", "charged_micros", "absorbed_micros"})
    return {"key": event.call, **vars(event.usage), **amounts}


def close_without_running(run: Run, reason: StopReason, detail: str) -> None:
    append(run, history.close_without_running(queries.entries(run), reason, detail, cap_micros=run.work_cap_micros))


def _due_now(run: Run, entries: Sequence[Entry]) -> Iterator[Entry]:
    """A run cannot end before those that it hired, so its ending waits for `family` to stop them and count the cost."""
    for entry in entries:
        if not isinstance(entry.event, events.RunEnded):
            yield entry
        elif run.reserved_micros and queries.open_hires(run).exists():
            _put_off(run, entry)
        elif run.hired_micros:  # which may have grown since the engine last read the journal
            yield Entry(key=entry.key, event=entry.event.model_copy(update={"spent_micros": run.spent_micros}))
        else:
            yield entry


def _put_off(run: Run, ending: Entry) -> None:
    run.put_off_ending = run.put_off_ending or ending.model_dump_json()
    run.status, run.stop_requested, run.lease_token = Status.RUNNING, True, run.lease_token + 1
    run.lease_expires_at, run.waiting_until = None, timezone.now() + LOOK_AT_HIRES_AFTER
    run.save(update_fields=["stop_requested", "lease_token"])


def _apply(run: Run, event: events.Event) -> None:
    match event:
        case events.CallReserved():
            _open_call(run, _as_told(run, event).model_copy(update={"call": event.call}))
        case events.CallSettled():
            _settle_call(run, event)
        case events.Reviewed():
            event = _as_told(run, event)
            fields = event.model_dump(include={"step", "title", "round", "reviewer", "verdict"})
            run.reviews.create(**fields, reasons=[printable(reason) for reason in event.reasons])
        case events.Asked():
            seat = run.seats.filter(role=event.seat).first()
            question = run.questions.create(step=event.step, event=_as_told(run, event).model_dump_json(), seat=seat)
            _offer_wage(run, question, event.wage_micros)
            if not run.is_measured:
                News.objects.create(run=run, question=question)
        case events.Answered():
            _close(run, run.questions.filter(step=event.step))
        case events.WagePaid():
            _pay_others(run, event.charged_micros)
            settlement.pay_wage(run, run.questions.get(step=event.step))
        case events.Hired():
            run.reserved_micros += event.reserved_micros
            run.subcaps.create(pk=event.hire, reserved_micros=event.reserved_micros)
        case events.HireEnded() if event.hire:
            still_open = queries.open_hires(run).filter(pk=event.hire)
            run.reserved_micros -= still_open.get().reserved_micros
            still_open.update(charged_micros=event.charged_micros)
            _pay_others(run, event.charged_micros)
        case events.RunEnded():
            _end(run, _as_told(run, event))


def _as_told(run: Run, event: E) -> E:
    """Only the journal holds the words of a withheld run."""
    return cast("E", queries.veil_of(run).over_event(event)) if run.is_veiled else event


def _open_call(run: Run, event: events.CallReserved) -> None:
    run.reserved_micros += event.reserved_micros
    run.calls.create(**opened(event), on_own_key=bool(run.own_key_url) and not event.is_tool)


def _settle_call(run: Run, event: events.CallSettled) -> None:
    still_open = run.calls.filter(key=event.call, outcome="")
    run.reserved_micros -= still_open.get().reserved_micros
    run.spent_micros += event.charged_micros
    still_open.update(**settled(event))


def _offer_wage(run: Run, question: Question, micros: int) -> None:
    if micros:
        run.reserved_micros += micros
        question.wage_micros, question.wage_share_bps = micros, Policy.current().creator_share_bps
        question.save(update_fields=["wage_micros", "wage_share_bps"])


def _close(run: Run, questions: QuerySet[Question]) -> None:
    still_open = questions.filter(is_open=True)
    if run.reserved_micros:
        run.reserved_micros -= sum(still_open.values_list("wage_micros", flat=True))
    still_open.update(is_open=False)


def _pay_others(run: Run, micros: int) -> None:
    run.spent_micros += micros
    run.hired_micros += micros


def _end(run: Run, event: events.RunEnded) -> None:
    run.status, run.stop_reason, run.verdict = event.status, event.stop_reason, event.verdict
    run.detail = "" if run.is_judging else printable(event.detail)  # which could quote the rubric
    run.ended_at, run.lease_expires_at, run.waiting_until, run.paused_until = timezone.now(), None, None, None
    run.put_off_ending = ""
    _close(run, run.questions.all())
    if run.is_withheld and run.continues_id:  # its fee may pay for them too, and runs are locked before wallets
        withholding.lock_ended(withholding.same_deal(run))
    settlement.settle(run)
    if not (run.is_measured or run.hired_by_id):
        News.objects.create(run=run)
    if run.is_measured:
        transaction.on_commit(lambda: dispatch.enqueue(run.pk, dispatch.MEASURED_TASK), robust=True)
    if run.sealed_id and run.verdict == Verdict.VERIFIED:
        transaction.on_commit(lambda: dispatch.enqueue(run.pk, dispatch.SEAL_PASSED_TASK), robust=True)
