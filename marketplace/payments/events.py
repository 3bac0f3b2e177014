"""Stripe's events: stored first, then handled once. Handling one only fetches its object again."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from marketplace import gateway
from marketplace.payments import looking
from marketplace.payments.models import Event
from marketplace.payouts import following

MAX_BYTES = 256 * 1024
MAX_ATTEMPTS = 10
FIRST_WAIT = timedelta(minutes=2)  # doubled each time, so the last attempt comes after 17 hours

logger = logging.getLogger(__name__)


def receive(*, body: bytes, signature: str) -> None:
    """Raises BadEvent, having changed nothing, unless Stripe has just signed this body."""
    if len(body) > MAX_BYTES:
        raise gateway.BadEvent(f"An event is at most {MAX_BYTES:,} bytes.")
    found, now = gateway.verify_event(body=body, signature=signature), timezone.now()
    store([found], now=now)
    if event := Event.objects.filter(pk=found.id, attempts=0).first():
        handle(event, now=now)


def store(found: Iterable[gateway.Event], *, now: datetime, were_missed: bool = False) -> None:
    rows = [
        Event(
            id=each.id,
            type=each.type,
            object_id=each.object_id,
            object_kind=each.object_kind,
            payment_id=each.payment_id,
            was_missed=were_missed,
            due_at=now,
        )
        for each in found
    ]
    Event.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1_000)


def handle(event: Event, *, now: datetime) -> bool:
    """False if it failed. The next attempt is booked first, which keeps other workers away and outlives a crash."""
    row, attempt = Event.objects.filter(pk=event.pk), event.attempts + 1
    again_at = now + FIRST_WAIT * 2**event.attempts if attempt < MAX_ATTEMPTS else None
    if not row.filter(attempts=event.attempts, handled_at=None).update(attempts=attempt, due_at=again_at):
        return True
    try:
        _act_on(event)
    except gateway.GatewayError as error:
        row.update(fault=str(error))
        return False
    except Exception as error:  # one event must not hold up the others, and the operator must get to see it
        logger.exception("The Stripe event %s could not be handled.", event.pk)
        row.update(fault=f"{type(error).__name__}. The store's log has more.")
        return False
    row.update(handled_at=now, due_at=None, fault="")
    return True


def try_again(event: Event, *, now: datetime) -> bool:
    """With a fresh allowance of attempts."""
    Event.objects.filter(pk=event.pk, handled_at=None).update(attempts=0, due_at=now)
    event.refresh_from_db()
    return handle(event, now=now)


def failing() -> QuerySet[Event]:
    unhandled = Event.objects.filter(handled_at=None)
    return (unhandled.exclude(fault="") | unhandled.filter(due_at=None)).order_by("received_at", "pk")


def _act_on(event: Event) -> None:
    if event.object_kind == "checkout.session" and event.object_id:
        top_up = looking.find(checkout_id=event.object_id)
    elif event.payment_id:
        top_up = looking.find(payment_id=event.payment_id)
    else:
        following.handle(_as_stripes(event))
        return
    if top_up:
        looking.look(top_up)


def _as_stripes(event: Event) -> gateway.Event:
    is_live = gateway.mode() == gateway.Mode.LIVE
    return gateway.Event(event.id, event.type, event.object_id, event.object_kind, "", is_live, event.received_at)
