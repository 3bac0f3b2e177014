"""Stripe's news: brought by a webhook, or listed for 30 days."""

import json
import re
from collections.abc import Sequence
from datetime import datetime

from marketplace.gateway import connection
from marketplace.gateway.calls import every
from marketplace.gateway.errors import BadEvent
from marketplace.gateway.objects import Event

MAX_AGE_S = 300
EVENT_TYPES = (
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "checkout.session.async_payment_failed",
    "checkout.session.expired",
    "refund.created",
    "refund.updated",
    "refund.failed",
    "charge.refunded",
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
    "charge.dispute.funds_withdrawn",
    "charge.dispute.funds_reinstated",
    "transfer.reversed",
)
_NAME = re.compile(r"[\w.-]{0,255}", re.ASCII)


def verify_event(*, body: bytes, signature: str) -> Event:
    """`signature` is the Stripe-Signature header. Each text of the result is a name of at most 255 characters."""
    current = connection.current()
    if current.mode == connection.Mode.OFF:
        raise BadEvent("Payments are off.")
    from marketplace.gateway import sdk

    try:
        sdk.WebhookSignature.verify_header(body, signature, current.webhook_secret, tolerance=MAX_AGE_S)
    except (sdk.SignatureVerificationError, ValueError, LookupError, TypeError) as error:
        # The SDK's message can tell the sender about our secret.
        raise BadEvent(f"The signature is wrong, or more than {MAX_AGE_S} s old.") from error
    try:
        event = Event.read(json.loads(body))
        names = event.id, event.type, event.object_id, event.object_kind, event.payment_id
        if not (event.id and event.type and all(_NAME.fullmatch(name) for name in names)):
            raise ValueError("a name is missing or malformed")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError) as error:
        raise BadEvent("The body is not a snapshot event.") from error
    if event.is_live is not (current.mode == connection.Mode.LIVE):
        raise BadEvent(f"The event is not from the mode that this store's key is in, which is {current.mode}.")
    return event


def list_events(*, since: datetime | None = None, types: Sequence[str] = EVENT_TYPES) -> list[Event]:
    return every(lambda stripe, params: stripe.v1.events.list(params), Event.read, since=since, types=list(types))
