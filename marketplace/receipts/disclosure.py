"""The salted lines that a receipt commits to, and as much of them as the run's owner may have."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from agents_runtime.receipts import chain
from marketplace.runs import queries
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of, sealed_checks_of

_Page = Callable[[int], list[dict[str, Any]]]


def all_events(run: Run, secret: bytes) -> Iterator[bytes]:
    """For hashing only. Even so it leaves out each entry's private part, which holds the prompts."""
    return (_line(secret, event) for event in _paged(lambda after: _stored(run, after)))


def events_for_owner(run: Run, secret: bytes) -> Iterator[bytes]:
    """An event is disclosed only if the run's feed tells it unaltered, so whatever hides it there hides it here."""
    told = _paged(lambda after: queries.events(run.pk, after=after))
    for whole, event in zip(all_events(run, secret), told, strict=True):
        yield whole if _line(secret, event) == whole else chain.concealed(whole)


def all_checks(run: Run, secret: bytes) -> bytes | None:
    checks = sealed_checks_of(run) or order_of(run).acceptance
    return chain.salted(secret, "checks", checks.model_dump(mode="json", exclude_defaults=True)) if checks else None


def checks_for_owner(run: Run, secret: bytes) -> bytes | None:
    """Only those that the owner set. A hired run's are its employer's words, and sealed ones a stranger's."""
    return None if run.hired_by_id or run.sealed_id else all_checks(run, secret)


def _line(secret: bytes, event: dict[str, Any]) -> bytes:
    return chain.salted(secret, "event", event, number=event["seq"])


def _stored(run: Run, after: int) -> list[dict[str, Any]]:
    rows = run.entries.filter(seq__gt=after).order_by("seq").values_list("seq", "created_at", "event")
    return [
        {"seq": seq, "at": at.isoformat(), **json.loads(event)} for seq, at, event in rows[: queries.EVENTS_PER_PAGE]
    ]


def _paged(page_after: _Page) -> Iterator[dict[str, Any]]:
    after = 0
    while page := page_after(after):
        yield from page
        after = page[-1]["seq"]
