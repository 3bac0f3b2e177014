"""Sends webhooks, signed in the Standard Webhooks way. A slow receiver holds up only its own deliveries."""

import asyncio
import logging
import threading
from datetime import datetime, timedelta
from uuid import UUID

import httpx2
from django.db import connection, transaction
from django.db.models import Min, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from standardwebhooks import Webhook

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.outbound import HttpRequest, Unreachable
from agents_runtime.core.text import printable
from agents_runtime.tools import keyring
from agents_runtime.tools.client import Client
from marketplace.moderation import letters
from marketplace.notifications.endpoints import permit_for
from marketplace.notifications.models import Delivery, Endpoint

RETRY_AFTER_S = (5, 5 * 60, 30 * 60, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600, 20 * 3600, 24 * 3600)
DEADLINE_S = 15
CLAIM_LASTS = timedelta(seconds=4 * DEADLINE_S)  # so the attempt of a worker that died is made again
ENDPOINTS_AT_ONCE = 16  # in each worker
IN_ONE_TURN = 50
ATTEMPTS_LOGGED = 20
KEPT_FOR = timedelta(days=30)
GONE = 410

logger = logging.getLogger(__name__)
_busy: set[UUID] = set()
_choosing = threading.Lock()


def send_due() -> None:
    """Returns at once, since Celery's few threads also hand out runs."""
    with _choosing:
        waiting = _due().exclude(endpoint__in=list(_busy)).values("endpoint").annotate(since=Min("due_at"))
        for row in waiting.order_by("since")[: max(0, ENDPOINTS_AT_ONCE - len(_busy))]:
            _busy.add(row["endpoint"])
            threading.Thread(target=_take_a_turn, args=[row["endpoint"]], name="webhooks", daemon=True).start()


def send_to(endpoint_id: UUID) -> None:
    """Oldest first, until one fails."""
    due = _due().filter(endpoint=endpoint_id).select_related("endpoint__owner").order_by("created_at")
    for delivery in due[:IN_ONE_TURN]:
        if _due().filter(pk=delivery.pk).update(due_at=Now() + CLAIM_LASTS):
            if not connection.in_atomic_block:
                connection.close()  # back to the pool, while the receiver takes its time
            if not _record(delivery, *_attempt(delivery)):
                return


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=Now() - KEPT_FOR).delete()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=Now())


def _take_a_turn(endpoint_id: UUID) -> None:
    try:
        send_to(endpoint_id)
    except Exception:
        logger.exception("The deliveries to webhook %s are left for the next turn.", endpoint_id)
    finally:
        connection.close()
        _busy.discard(endpoint_id)


def _attempt(delivery: Delivery) -> tuple[int | None, str]:
    """The status, or why there was none. A redirect is a failure, and nothing of the reply is kept."""
    url, now = delivery.endpoint.url, timezone.now()
    try:
        secret = keyring.decrypt(delivery.endpoint.sealed_secret)
    except (Unavailable, OSError):
        secret = None
    if secret is None:
        return None, "The store can no longer read this webhook's secret. Delete the webhook, and add it again."
    headers = {
        "content-type": "application/json",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(delivery.message_id, now, delivery.body),
    }
    request = HttpRequest(url, "POST", headers, delivery.body.encode(), follows_redirects=False)
    try:
        return asyncio.run(Client(permit_for(httpx2.URL(url)), deadline_s=DEADLINE_S)(request)).status, ""
    except Unreachable as error:
        return None, printable(str(error))


@transaction.atomic
def _record(delivery: Delivery, status: int | None, error: str) -> bool:
    """Returns whether it arrived."""
    endpoint, now = (
        Endpoint.objects.select_for_update(no_key=True).filter(pk=delivery.endpoint_id).first(),
        timezone.now(),
    )
    if endpoint is None:
        return False
    tried = len(delivery.attempts)
    attempts = [*delivery.attempts, {"at": now.isoformat(), "status": status, "error": error}][-ATTEMPTS_LOGGED:]
    state: str = Delivery.State.FAILED
    due_at: datetime | None = None
    if status and 200 <= status < 300:
        state = Delivery.State.DELIVERED
        Endpoint.objects.filter(pk=endpoint.pk).update(last_success_at=now)
    elif status == GONE:
        _disable(endpoint, "It answered 410 Gone.")
    elif tried < len(RETRY_AFTER_S) and not endpoint.disabled_for:
        state, due_at = Delivery.State.PENDING, now + timedelta(seconds=RETRY_AFTER_S[tried])
    elif not (endpoint.last_success_at and endpoint.last_success_at > delivery.created_at):
        _disable(endpoint, f"A delivery failed {len(attempts)} times, and no other arrived meanwhile.")
    Delivery.objects.filter(pk=delivery.pk).update(state=state, attempts=attempts, due_at=due_at)
    return state == Delivery.State.DELIVERED


def _disable(endpoint: Endpoint, why: str) -> None:
    if Endpoint.objects.filter(pk=endpoint.pk, disabled_for="").update(disabled_for=why):
        endpoint.deliveries.filter(state=Delivery.State.PENDING).update(state=Delivery.State.FAILED, due_at=None)
        news = f"The store has stopped sending to one of your webhooks. {why} Send it a test to turn it on again."
        letters.post(endpoint.owner, "A webhook is turned off", news, path=f"/account/webhooks/{endpoint.pk}")
