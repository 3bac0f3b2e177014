"""Reading runs. `events`, `moments`, `files` and `outputs` are for a run's owner, and tell only what is paid for."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import Count, Q, QuerySet, Sum

from agents_runtime.core.events import Event, FileRef, RunEnded, RunStarted
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine import history
from marketplace.accounts.models import User
from marketplace.runs.models import Hire, Run
from marketplace.runs.veil import Veil

EVENTS_PER_PAGE = 500
MAX_SEQ = 2**31 - 1

# Anybody can make such runs for free, so they say nothing of a team.
DID_NO_WORK = Q(spent_micros=0, stop_reason__in=[reason.value for reason in StopReason if reason.can_continue])

_PAGES = """
SELECT asked.place - 1, run.ended_at IS NOT NULL AND run.last_seq <= coalesce(entry.seq, asked.after),
       run.is_withheld OR run.hired_by_id IS NOT NULL, entry.seq, entry.created_at, entry.event
FROM unnest(%s::uuid[], %s::bigint[]) WITH ORDINALITY AS asked (id, after, place)
JOIN runs_run run USING (id)
LEFT JOIN LATERAL (
    SELECT seq, created_at, event FROM runs_journalentry WHERE run_id = run.id AND seq > asked.after
    ORDER BY seq LIMIT %s
) entry ON true
ORDER BY entry.seq
"""


class Page(NamedTuple):
    events: list[dict[str, Any]]
    is_last: bool


@dataclass(frozen=True)
class Moment:
    """An entry of the journal with its number and time, and without its private part."""

    seq: int
    key: str
    at: datetime
    event: Event


def runs_of(user: User) -> QuerySet[Run]:
    """Every door starts here, so someone else's run is the same as no run."""
    return Run.objects.filter(owner=user, is_judging=False).select_related("version__listing").order_by("-created_at")


def launched_by(user: User) -> QuerySet[Run]:
    """For lists. A hired run shows inside its employer, and a measured one in its batch."""
    return runs_of(user).filter(hired_by=None, room=None)


def with_employers(run: Run) -> list[Run]:
    """From this run up to the one that its buyer launched."""
    return [run, *(with_employers(run.hired_by) if run.hired_by else ())]


def hired_under(run: Run) -> list[Run]:
    """At any remove, each before those that it hired."""
    hired = run.hires.select_related("version__listing").order_by("created_at")
    return [each for one in hired for each in (one, *hired_under(one))]


def open_hires(run: Run) -> QuerySet[Hire]:
    return run.subcaps.filter(charged_micros=None)


def veil_of(run: Run) -> Veil:
    return Veil(run.version.team, hides_order=run.has_veiled_employer)


def entries(run: Run, *, types: Collection[str] | None = None) -> list[Entry]:
    """The journal, without the pieces of streamed text. Nothing in it is veiled."""
    rows = run.entries.filter(type__in=types) if types else run.entries.exclude(type="call.text")
    return [
        Entry(key=key, event=json.loads(event), private=json.loads(private))
        for key, event, private in rows.order_by("seq").values_list("key", "event", "private")
    ]


def moments(run: Run, *, types: Collection[str]) -> list[Moment]:
    rows = run.entries.filter(type__in=types).order_by("seq").values_list("seq", "key", "created_at", "event")
    if not run.is_veiled:
        return [Moment(seq, key, at, Entry(key=key, event=json.loads(event)).event) for seq, key, at, event in rows]
    veil = veil_of(run)
    return [Moment(seq, "", at, Entry(key="", event=veil.over(json.loads(event))).event) for seq, _, at, event in rows]


def events(run_id: UUID, *, after: int, veiled: bool = False) -> list[dict[str, Any]]:
    """`veiled` is for a reader who has not paid, though the run's owner may have nothing to pay."""
    return pages([(run_id, after)], most=EVENTS_PER_PAGE, veiled=veiled)[0].events


def pages(places: Sequence[tuple[UUID, int]], *, most: int, veiled: bool = False) -> list[Page]:
    """For each run and number, the events after that. It is one query, unless a run is withheld or hired."""
    told: list[list[dict[str, Any]]] = [[] for _ in places]
    are_last, may_be_veiled = [False] * len(places), set()
    with connection.cursor() as cursor:
        cursor.execute(_PAGES, [[run_id for run_id, _ in places], [after for _, after in places], most])
        for place, is_last, is_guarded, seq, created_at, event in cursor.fetchall():
            are_last[place] = is_last
            if seq is not None:
                told[place].append({"seq": seq, "at": created_at.isoformat(), **json.loads(event)})
                may_be_veiled |= {place} if veiled or is_guarded else set()
    for place in may_be_veiled:
        run = Run.objects.get(pk=places[place][0])
        if veiled or run.is_veiled:
            told[place] = list(map(veil_of(run).over, told[place]))
    return list(map(Page, told, are_last))


def ending(run: Run) -> RunEnded | None:
    """Not veiled."""
    if run.ended_at is None:
        return None
    return RunEnded.model_validate_json(run.entries.get(seq=run.last_seq).event)


def outputs(run: Run) -> dict[str, Any]:
    ended = None if run.is_veiled else ending(run)
    return ended.outputs if ended else {}


def files(run: Run) -> dict[str, FileRef]:
    return {} if run.is_veiled else manifest(run)


def starting_files(run: Run) -> dict[str, FileRef]:
    return RunStarted.model_validate_json(run.entries.get(type="run.started").event).files


def manifest(run: Run) -> dict[str, FileRef]:
    """The delivery; or, while the run is live, the latest version of each file. Not veiled."""
    ended = ending(run)
    if ended:
        return ended.files
    return history.latest_files(entries(run, types=("run.started", "file.written", "step.finished")))


def cost_by_role(run: Run) -> list[dict[str, Any]]:
    """Each has `role`, `count` and `micros`. The dearest is first."""
    roles = run.calls.values("role").annotate(count=Count("pk"), micros=Sum("charged_micros"))
    return [dict(role) for role in roles.order_by("-micros", "role")]
