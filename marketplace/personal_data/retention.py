"""Erases the words and files of runs that are older than the operator keeps. Their bills and receipts stay."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from agents_runtime.core.events import CallSettled, Notice, RunStarted
from agents_runtime.core.journal import Entry
from agents_runtime.engine.order import CLOSING_KEY, OPENING_KEY
from marketplace import sweeps
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.evidence.models import Sample
from marketplace.personal_data import leftovers
from marketplace.runs import queries, recording
from marketplace.runs.models import JournalEntry, Run, Upload

RUNS_IN_A_PASS = 10_000
PASS_ENDS_WITHIN = timedelta(minutes=30)
GONE = "[Expired.]"


def expire(*, now: datetime) -> None:
    if not settings.RETENTION_DAYS:
        return
    before = now - timedelta(days=settings.RETENTION_DAYS)
    due = list(_due(before).order_by("ended_at").values_list("pk", flat=True)[:RUNS_IN_A_PASS])
    in_use = Run.objects.filter(upload=OuterRef("pk"))
    uploads = Upload.objects.filter(~Exists(in_use), created_at__lt=before)
    unused = list(uploads.values_list("pk", flat=True)[:RUNS_IN_A_PASS])
    leftovers.note_expired(due + unused, due_at=now + PASS_ENDS_WITHIN)
    uploads.filter(pk__in=unused).delete()
    for run_id in due:
        with sweeps.apart(f"run {run_id}"), transaction.atomic():
            accounts.lock(User.objects.get(runs=run_id))  # as a purchase and a deletion do
            if run := _due(before).select_for_update(no_key=True, of=["self"]).filter(pk=run_id).first():
                _erase(run, days=settings.RETENTION_DAYS)


def _due(before: datetime) -> QuerySet[Run]:
    """Not those that others rely on: a score's cases, a bounty's entries, a listing's sample, and what is contested."""
    return (
        Run.objects.filter(ended_at__lt=before, is_expired=False, receipt__isnull=False, room=None, sealed=None)
        .exclude(Exists(Sample.objects.filter(run=OuterRef("pk"))))
        .exclude(contests__state="open")
        .exclude(hired_by__is_expired=False)
    )


def _erase(run: Run, *, days: int) -> None:
    """Its journal becomes a short one that is still whole, so every reader of journals can open it."""
    ended = queries.ending(run)
    assert ended
    assert run.ended_at
    amounts = (each.event for each in queries.entries(run, types=["call.settled"]))
    told = f"This store keeps a run's work for {days:,} days, so its goal, story and files have been erased."
    entries = [
        Entry(key=OPENING_KEY, event=RunStarted(team=run.version.team.name, goal=GONE, cap_micros=ended.cap_micros)),
        *(
            Entry(key=f":call{number}", event=each.model_copy(update={"call": "", "detail": ""}))
            for number, each in enumerate(amounts)
            if isinstance(each, CallSettled)
        ),
        Entry(key=":expired", event=Notice(step="", text=told)),
        Entry(key=CLOSING_KEY, event=ended.model_copy(update={"detail": "", "outputs": {}, "files": {}})),
    ]
    run.entries.all().delete()
    JournalEntry.objects.bulk_create(
        JournalEntry(run=run, seq=seq, created_at=run.ended_at, **recording.columns(entry))
        for seq, entry in enumerate(entries, 1)
    )
    run.reviews.update(reasons=[])
    run.questions.all().delete()
    blank = {"goal": GONE, "detail": "", "share_token": "", "upload": None}
    Run.objects.filter(pk=run.pk).update(is_expired=True, last_seq=len(entries), **blank)
