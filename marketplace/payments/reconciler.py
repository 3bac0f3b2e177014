"""Finds what a lost webhook or a lost reply missed."""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from django.db.models import F
from django.utils import timezone

from marketplace import gateway
from marketplace.gateway import passes
from marketplace.payments import booking, events, looking, refunds, top_ups
from marketplace.payments.models import Bookmark, Event, TopUp

BATCH = 50  # events, and as many top-ups, in one pass
WAIT_FOR_A_TURN_S = 2  # the sweeper of payouts starts at the same moment, and usually has nothing to do
OVERLAP = timedelta(minutes=10)  # for clocks that differ, and events that Stripe lists late
LONGEST_WAIT = timedelta(hours=1)
TO_OPEN_A_CHECKOUT = timedelta(minutes=10)
KEEP_EVENTS = timedelta(days=45)  # Stripe lists them for 30

logger = logging.getLogger(__name__)


def reconcile(*, now: datetime) -> None:
    if gateway.mode() != gateway.Mode.OFF:
        passes.run(_work(now), wait_s=WAIT_FOR_A_TURN_S)
        Event.objects.filter(received_at__lt=now - KEEP_EVENTS).exclude(handled_at=None).delete()


def _work(now: datetime) -> Iterator[passes.Piece]:
    yield partial(_catch_up, now)
    for event in Event.objects.filter(due_at__lte=now).order_by("due_at", "pk")[:BATCH]:
        yield partial(events.handle, event, now=now)
    due = TopUp.objects.filter(due_at__lte=now, mode=gateway.mode()).select_related("wallet")
    for top_up in due.order_by("due_at")[:BATCH]:
        yield partial(_follow_up, top_up, now)


def _catch_up(now: datetime) -> bool:
    bookmark = Bookmark.objects.filter(mode=gateway.mode()).first()
    try:
        found = gateway.list_events(since=bookmark.read_at - OVERLAP if bookmark else None)
    except gateway.GatewayError as error:
        logger.warning("Stripe's events could not be listed, and will be asked for again: %s", error)
        return False
    events.store(found, now=now, were_missed=True)
    Bookmark.objects.update_or_create(mode=gateway.mode(), defaults={"read_at": min(now, timezone.now())})
    return True


def _follow_up(top_up: TopUp, now: datetime) -> bool:
    """The next look is booked first, which keeps other workers away."""
    wait = min(booking.FIRST_WAIT * 2 ** min(top_up.waits, 10), LONGEST_WAIT)
    if not TopUp.objects.filter(pk=top_up.pk, due_at__lte=now).update(due_at=now + wait, waits=F("waits") + 1):
        return True
    if top_up.state == TopUp.State.STARTING and top_up.created_at < now - TO_OPEN_A_CHECKOUT:
        top_ups.abandon(top_up)
    try:
        looking.look(top_up)
    except gateway.GatewayError:
        return False
    refunds.send_again(top_up, now=now)
    return True
