"""Starting a top-up, and calling one off."""

import hashlib
import uuid
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from agents_runtime.core.money import MICROS_PER_USD, format_usd
from marketplace import gateway
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Wallet
from marketplace.organisations import services as organisations
from marketplace.organisations.models import Organisation
from marketplace.payments import booking, looking, modes
from marketplace.payments.models import TopUp
from marketplace.refusals import Conflict, Forbidden, NoPayments, Refusal

LEAST_MICROS = 5 * MICROS_PER_USD
MOST_MICROS = 1_000 * MICROS_PER_USD
MOST_A_DAY = 20  # for one wallet, since a checkout is also a way to try stolen cards


def start(*, by: User, wallet: Wallet, amount_micros: int, origin: str, key: str = "") -> TopUp:
    """The same key and amount give the same top-up. Stripe sends the buyer back to `origin`."""
    if not LEAST_MICROS <= amount_micros <= MOST_MICROS:
        raise Refusal(f"Add from {format_usd(LEAST_MICROS)} to {format_usd(MOST_MICROS)} at a time.", field="amount")
    require_whole_cents(amount_micros)
    modes.require_usable()
    key = digest(key, amount_micros)
    with transaction.atomic():
        lock_as_owner(by, wallet)
        standing.require_unsuspended(by)
        top_up = wallet.top_ups.filter(key=key).first() or _create(wallet, amount_micros, origin, key)
    open_checkout(top_up)
    return top_up


def open_checkout(top_up: TopUp) -> None:
    """Nobody gets a checkout's address before it is saved, so one whose reply is lost cannot be paid."""
    if top_up.can_be_paid:
        modes.require_same_as(top_up)
    if top_up.state != TopUp.State.STARTING:
        return
    try:
        checkout = gateway.create_checkout(
            key=top_up.reference,
            reference=top_up.reference,
            amount_micros=top_up.amount_micros,
            title="AgentStore test credit" if top_up.is_test else "AgentStore credit",
            success_url=f"{top_up.page_url}/return",
            cancel_url=top_up.page_url,
        )
    except gateway.GatewayError as error:
        TopUp.objects.filter(pk=top_up.pk).update(fault=str(error))
        raise NoPayments("Stripe could not open a checkout, and nothing was charged. Try again in a minute.") from error
    with transaction.atomic():
        booking.lock(top_up)
        starting = TopUp.objects.filter(pk=top_up.pk, state=TopUp.State.STARTING)
        starting.update(state=TopUp.State.OPEN, checkout_id=checkout.id, checkout_url=checkout.url, fault="")
    top_up.refresh_from_db()


def cancel(*, top_up: TopUp) -> None:
    abandon(top_up)
    if top_up.state == TopUp.State.OPEN:
        modes.require_same_as(top_up)
        with suppress(gateway.GatewayError):  # the look tells what became of it
            gateway.expire_checkout(top_up.checkout_id)
        looking.look_if_possible(top_up)
    if top_up.state == TopUp.State.OPEN:
        raise NoPayments("Stripe could not be reached, so the checkout may still be open. Try again in a minute.")
    if top_up.state not in (TopUp.State.EXPIRED, TopUp.State.FAILED):
        raise Conflict("The payment has been made, so it is too late to cancel it.")


@transaction.atomic
def abandon(top_up: TopUp) -> None:
    """Ends one that never got its checkout."""
    booking.lock(top_up)
    if top_up.state == TopUp.State.STARTING:
        top_up.state, top_up.fault = TopUp.State.EXPIRED, ""
        top_up.save(update_fields=["state", "fault"])
        booking.schedule(top_up)


def lock_as_owner(user: User, wallet: Wallet) -> None:
    accounts.lock(user)
    if wallet.party_id != user.party_id:
        if not (organisation := Organisation.objects.filter(party=wallet.party_id).first()):
            raise Forbidden("That wallet is not yours.")
        organisations.require_owner(user, organisation)
    ledger.lock(wallet)


def require_whole_cents(amount_micros: int) -> None:
    if amount_micros <= 0 or amount_micros % gateway.MICROS_PER_CENT:
        raise Refusal("Give an amount in whole cents, such as 12.50.", field="amount")


def digest(key: str, amount_micros: int) -> str:
    """A double click is one request; going back and changing the amount is another."""
    return hashlib.sha256(f"{amount_micros}:{key or uuid.uuid4()}".encode(errors="replace")).hexdigest()


def _create(wallet: Wallet, amount_micros: int, origin: str, key: str) -> TopUp:
    if wallet.top_ups.filter(created_at__gt=Now() - timedelta(days=1)).count() >= MOST_A_DAY:
        raise Conflict(f"A wallet can start {MOST_A_DAY} top-ups in a day. Finish one of those, or come back tomorrow.")
    top_up = TopUp(wallet=wallet, key=key, amount_micros=amount_micros, mode=gateway.mode())
    top_up.page_url = f"{origin}/top-ups/{top_up.pk}"
    top_up.save(force_insert=True)
    booking.schedule(top_up)
    return top_up
