"""What can be read from a journal's entries without running anything."""

from collections.abc import Iterable, Iterator, Sequence

from agents_runtime.core import events, hiring
from agents_runtime.core.journal import Entry
from agents_runtime.core.keys import position_of
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.effects import billing
from agents_runtime.effects.calls import settlement_key
from agents_runtime.engine.order import CLOSING_KEY

_OF_ONE_RUN = (events.RunStarted, events.CallSettled, events.TextWritten, events.WagePaid, events.RunEnded)
_CHARGES = (events.CallSettled, events.HireEnded, events.WagePaid)


def spent_micros(entries: Iterable[Entry]) -> int:
    return sum(entry.event.charged_micros for entry in entries if isinstance(entry.event, _CHARGES))


def used_micros(entries: Sequence[Entry]) -> int:
    """How much of the cap is gone."""
    settled = (entry.event for entry in entries if isinstance(entry.event, events.CallSettled))
    return spent_micros(entries) + sum(map(billing.overrun_micros, settled))


def lent_micros(entries: Iterable[Entry]) -> int:
    """How much of the cap is set aside for hires that have not ended and for the wages of open questions."""
    lent: dict[str, int] = {}
    for entry in entries:
        match entry.event:
            case events.Hired(step=step, reserved_micros=micros) | events.Asked(step=step, wage_micros=micros):
                lent[step] = micros
            case events.HireEnded(step=step) | events.Answered(step=step):
                lent.pop(step, None)
    return sum(lent.values())


def ending(entries: Sequence[Entry]) -> events.RunEnded | None:
    return entries[-1].event if entries and isinstance(entries[-1].event, events.RunEnded) else None


def settle_lost_calls(entries: Iterable[Entry]) -> list[Entry]:
    """The entries that close the calls that were open when a process died."""
    unsettled: dict[str, events.CallReserved] = {}
    for entry in entries:
        if isinstance(entry.event, events.CallReserved):
            unsettled[entry.event.call] = entry.event
        elif isinstance(entry.event, events.CallSettled):
            del unsettled[entry.event.call]
    return [Entry(key=settlement_key(name), event=billing.lost(call)) for name, call in unsettled.items()]


def latest_files(entries: Iterable[Entry]) -> dict[str, events.FileRef]:
    """No entry records a rollback, but the end of a top-level step says what all the files then are."""
    files: dict[str, events.FileRef | None] = {}
    settled: dict[str, events.FileRef | None] = {}
    for entry in entries:
        if isinstance(entry.event, events.RunStarted):
            files, settled = {**entry.event.files}, {**entry.event.files}
        elif isinstance(entry.event, events.FileWritten):
            files[entry.event.path] = entry.event.file
        elif isinstance(entry.event, events.StepFinished) and "/" not in entry.event.step:
            settled |= entry.event.changed
            files = dict(settled)
        elif isinstance(entry.event, events.StepFinished):
            files |= entry.event.changed
    return {path: file for path, file in sorted(files.items()) if file}


def planned_files(entries: Iterable[Entry]) -> list[str]:
    """A plan that was made again, in a later round, replaces the one before it."""
    plans = (entry.event for entry in entries if isinstance(entry.event, events.FilesPlanned))
    latest = {position_of(plan.step): plan.paths for plan in plans}
    return sorted({path for paths in latest.values() for path in paths})


def close_without_running(entries: Sequence[Entry], reason: StopReason, detail: str, *, cap_micros: int) -> list[Entry]:
    """The entries that end a run which no engine is going to pick up."""
    ended = events.RunEnded(
        status=reason.status,
        stop_reason=reason,
        detail=detail,
        verdict=Verdict.UNCHECKED,
        cap_micros=cap_micros,
        spent_micros=spent_micros(entries),
        outputs={},
        files=latest_files(entries),
    )
    return [*settle_lost_calls(entries), Entry(key=CLOSING_KEY, event=ended)]


def carry_over(entries: Iterable[Entry]) -> Iterator[Entry]:
    """What a linked run starts with: all the finished work of an ended one, and none of its charges."""
    attempts: dict[str, tuple[events.CallReserved, list[str]]] = {}
    offers: dict[str, Entry] = {}  # of hires and wages, by step
    unfinished: dict[str, Entry] = {}
    for entry in entries:
        event = entry.event
        if isinstance(event, events.CallReserved):
            attempts[event.call] = event, entry.private.get("prompt", [])
        elif isinstance(event, events.CallSettled) and "text" in entry.private:
            call, prompt = attempts[event.call]
            reused = events.CallReused(step=call.step, title=call.title, role=call.role, text=entry.private["text"])
            yield Entry(key=entry.key, event=reused, private={**entry.private, "prompt": prompt})
        elif isinstance(event, events.Hired) or (isinstance(event, events.Asked) and event.wage_micros):
            offers[event.step] = entry
        elif isinstance(event, events.Answered) and (offer := offers.get(event.step)):
            yield Entry(key=offer.key, event=offer.event.model_copy(update={"wage_micros": 0}))
            yield entry
        elif isinstance(event, events.HireEnded) and event.is_cut_short:
            if "work" in entry.private:  # or it never began
                unfinished[hiring.unfinished_key(event.step)] = _unfinished(entry, event)
        elif isinstance(event, events.HireEnded):
            yield _reused(entry, event)
        elif isinstance(event, events.Recorded) and entry.key == hiring.unfinished_key(event.step):
            unfinished[entry.key] = entry
        elif not isinstance(event, _OF_ONE_RUN):
            yield entry
    yield from unfinished.values()


def _reused(entry: Entry, ended: events.HireEnded) -> Entry:
    work = hiring.Work.model_validate(entry.private["work"])
    if not work.hire:
        return hiring.refusal(ended.step, work.problem)
    reused = events.HireReused(step=ended.step, hire=work.hire, team=work.team, title=work.title)
    return Entry(key=entry.key, event=reused, private=entry.private)


def _unfinished(entry: Entry, ended: events.HireEnded) -> Entry:
    private = {"hire": ended.hire, "job": entry.private["work"]["job"]}
    return Entry(key=hiring.unfinished_key(ended.step), event=events.Recorded(step=ended.step), private=private)
