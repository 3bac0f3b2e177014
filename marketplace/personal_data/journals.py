"""Erasing a person's runs down to the amounts, times and outcomes that `audit` checks the ledger against."""

from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast

from agents_runtime.core.events import CallSettled
from marketplace.evidence.models import Sample
from marketplace.personal_data.batches import in_batches
from marketplace.receipts.models import Receipt
from marketplace.runs.models import Call, JournalEntry, Question, Review, Room, Run, Seat

_OWN_NUMBER = Cast("pk", CharField())  # for a key, which spells out the names of a team's steps


def erase(runs: QuerySet[Run]) -> None:
    Sample.objects.filter(run__in=runs).delete()
    Receipt.objects.filter(run__in=runs).delete()
    Review.objects.filter(run__in=runs).delete()
    Question.objects.filter(run__in=runs).delete()
    Seat.objects.filter(runs__in=runs).delete()
    Room.objects.filter(runs__in=runs).update(skills=[], memories=b"")
    Call.objects.filter(run__in=runs).update(key=_OWN_NUMBER, title="", role="")
    entries = JournalEntry.objects.filter(run__in=runs)
    entries.exclude(type="call.settled").delete()
    entries.update(key=_OWN_NUMBER, private="{}")
    for batch in in_batches(entries):
        for entry in batch:
            amounts = CallSettled.model_validate_json(entry.event).model_copy(update={"call": "", "detail": ""})
            entry.event = amounts.model_dump_json()
        JournalEntry.objects.bulk_update(batch, ["event"])
    runs.update(goal="", detail="", forked_at="", share_token="", idempotency_key="", upload=None)
