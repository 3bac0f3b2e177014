"""Money that comes in, and the two ways that it goes back."""

from datetime import datetime
from typing import TYPE_CHECKING

from marketplace.gateway.calls import call, every
from marketplace.gateway.objects import CURRENCY, Checkout, Dispute, Payment, Refund, cents

if TYPE_CHECKING:
    from stripe.params import RefundCreateParams
    from stripe.params.checkout import SessionCreateParams


def create_checkout(
    *,
    key: str,
    reference: str,
    amount_micros: int,
    title: str,
    success_url: str,
    cancel_url: str,
    email: str = "",
    expires_at: datetime | None = None,
) -> Checkout:
    """Stripe takes $0.50 to $999,999.99, and an expiry from 30 minutes to 24 hours away, which is the default."""
    params: SessionCreateParams = {
        "mode": "payment",
        "line_items": [
            {
                "quantity": 1,
                "price_data": {
                    "currency": CURRENCY,
                    "unit_amount": cents(amount_micros),
                    "product_data": {"name": title},
                },
            }
        ],
        "adaptive_pricing": {"enabled": False},  # so that refunds and disputes are in dollars too
        "client_reference_id": reference,
        "metadata": {"reference": reference},
        "payment_intent_data": {"metadata": {"reference": reference}},
        "success_url": success_url,
        "cancel_url": cancel_url,
    }
    if email:
        params["customer_email"] = email
    if expires_at:
        params["expires_at"] = int(expires_at.timestamp())
    return call(lambda stripe: stripe.v1.checkout.sessions.create(params, {"idempotency_key": key}), Checkout.read)


def fetch_checkout(checkout_id: str) -> Checkout:
    return call(lambda stripe: stripe.v1.checkout.sessions.retrieve(checkout_id), Checkout.read)


def expire_checkout(checkout_id: str) -> Checkout:
    """Refused unless it is open. It needs no key of ours, since it cannot happen twice."""
    return call(lambda stripe: stripe.v1.checkout.sessions.expire(checkout_id), Checkout.read)


def list_checkouts(*, since: datetime | None = None, payment_id: str = "") -> list[Checkout]:
    return every(
        lambda stripe, params: stripe.v1.checkout.sessions.list(params),
        Checkout.read,
        since=since,
        payment_intent=payment_id,
    )


def fetch_payment(payment_id: str) -> Payment:
    return call(lambda stripe: stripe.v1.payment_intents.retrieve(payment_id), Payment.read)


def create_refund(*, key: str, reference: str, payment_id: str, amount_micros: int) -> Refund:
    params: RefundCreateParams = {
        "payment_intent": payment_id,
        "amount": cents(amount_micros),
        "metadata": {"reference": reference},
    }
    return call(lambda stripe: stripe.v1.refunds.create(params, {"idempotency_key": key}), Refund.read)


def fetch_refund(refund_id: str) -> Refund:
    return call(lambda stripe: stripe.v1.refunds.retrieve(refund_id), Refund.read)


def list_refunds(*, since: datetime | None = None, payment_id: str = "") -> list[Refund]:
    return every(
        lambda stripe, params: stripe.v1.refunds.list(params), Refund.read, since=since, payment_intent=payment_id
    )


def fetch_dispute(dispute_id: str) -> Dispute:
    return call(lambda stripe: stripe.v1.disputes.retrieve(dispute_id), Dispute.read)


def list_disputes(*, since: datetime | None = None, payment_id: str = "") -> list[Dispute]:
    return every(
        lambda stripe, params: stripe.v1.disputes.list(params), Dispute.read, since=since, payment_intent=payment_id
    )
