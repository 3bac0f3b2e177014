"""Gets Stripe to make each payout's transfer once, whatever becomes of a reply, a worker or a key.

Every attempt uses the same key. A key is forgotten after a day, so every attempt but the first looks for the transfer
before it asks. Only a refusal gives the money back, and the creator's next payout is a new row with a new key.
"""

import logging
from datetime import datetime

from django.db import transaction

from marketplace import gateway
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.payouts.models import Payout

LOW_BALANCE = "The store's own balance at Stripe is too low just now. Try again in a few days, or tell its operator."

logger = logging.getLogger(__name__)


def send(payout: Payout, *, now: datetime) -> None:
    if not payout.claim(now=now):
        return
    try:
        if payout.attempts > 1 and (made := gateway.list_transfers(reference=payout.reference)):
            book(payout, made[0])
        else:
            _ask(payout)
    except gateway.GatewayError as error:
        logger.warning("The %s is unconfirmed, and will be tried again: %s", payout, error)


@transaction.atomic
def book(payout: Payout, transfer: gateway.Transfer) -> None:
    """Stripe's word is final: a transfer that turns up after a refusal comes out of the earnings again."""
    if (transfer.account_id, transfer.amount_micros) != (payout.account.stripe_id, payout.amount_micros):
        logger.error("Stripe's %s is in the group of %s, but differs from it.", transfer.id, payout)
        return
    if _lock(payout).state != Payout.State.DONE:
        _post(TransferKind.PAYOUT_SENT_LATE if payout.was_returned else TransferKind.PAYOUT_SENT, payout)
        payout.state, payout.stripe_id, payout.refusal = Payout.State.DONE, transfer.id, ""
        payout.save()


def _ask(payout: Payout) -> None:
    try:
        transfer = gateway.create_transfer(
            key=payout.reference,
            reference=payout.reference,
            account_id=payout.account.stripe_id,
            amount_micros=payout.amount_micros,
        )
    except gateway.Refused as error:
        logger.warning("Stripe refused the %s: %s", payout, error)
        _give_back(payout, LOW_BALANCE if isinstance(error, gateway.LowBalance) else f"Stripe refused it: {error}")
    else:
        book(payout, transfer)


@transaction.atomic
def _give_back(payout: Payout, why: str) -> None:
    if _lock(payout).state == Payout.State.PENDING:
        _post(TransferKind.PAYOUT_FAILED, payout)
        payout.state, payout.refusal, payout.was_returned = Payout.State.REFUSED, why, True
        payout.save()


def _lock(payout: Payout) -> Payout:
    """A payout and its reversals change state only while their wallet is locked."""
    ledger.lock(payout.account.wallet)
    payout.refresh_from_db()
    return payout


def _post(kind: TransferKind, payout: Payout) -> None:
    ledger.post(kind, wallet=payout.account.wallet, amount_micros=payout.amount_micros, reference=payout.reference)
