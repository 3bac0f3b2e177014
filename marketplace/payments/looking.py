"""Asks Stripe about one top-up, and books the answer."""

from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import F

from marketplace import gateway
from marketplace.payments import booking
from marketplace.payments.models import REFERENCE_PREFIX, TopUp


def look(top_up: TopUp) -> None:
    """A GatewayError is noted for the operator, and raised. Afterwards `top_up` is up to date."""
    if not top_up.checkout_id or top_up.mode != gateway.mode():
        return
    row = TopUp.objects.filter(pk=top_up.pk)
    with transaction.atomic():
        row.update(looks=F("looks") + 1)
        number = row.values_list("looks", flat=True).get()
    try:
        seen = _fetch(top_up.checkout_id)
    except gateway.GatewayError as error:
        row.update(fault=str(error))
        raise
    booking.book(top_up, seen, look=number)


def look_if_possible(top_up: TopUp) -> None:
    """For someone who is waiting. The reconciler does it otherwise."""
    with suppress(gateway.GatewayError):
        look(top_up)


def find(*, checkout_id: str = "", payment_id: str = "") -> TopUp | None:
    """None if something else on the Stripe account took that payment."""
    ours = TopUp.objects.filter(mode=gateway.mode()).select_related("wallet")
    if known := ours.filter(**{"checkout_id": checkout_id} if checkout_id else {"payment_id": payment_id}).first():
        return known
    try:
        found = [gateway.fetch_checkout(checkout_id)] if checkout_id else gateway.list_checkouts(payment_id=payment_id)
    except gateway.NotFound:
        return None
    for checkout in found:
        if top_up_id := id_in(checkout.reference):
            ours.filter(pk=top_up_id, checkout_id="").update(checkout_id=checkout.id)  # the reply had been lost
            return ours.filter(checkout_id=checkout.id).first()
    return None


def id_in(reference: str) -> UUID | None:
    with suppress(ValueError):
        if reference.startswith(REFERENCE_PREFIX):
            return UUID(reference.removeprefix(REFERENCE_PREFIX))
    return None


def _fetch(checkout_id: str) -> booking.Seen:
    checkout = gateway.fetch_checkout(checkout_id)
    if not (payment_id := checkout.payment_id):
        return booking.Seen(checkout)
    if not checkout.is_paid:
        return booking.Seen(checkout, has_bounced=gateway.fetch_payment(payment_id).has_failed)
    refunds, disputes = gateway.list_refunds(payment_id=payment_id), gateway.list_disputes(payment_id=payment_id)
    return booking.Seen(checkout, refunds=refunds, disputes=disputes)
