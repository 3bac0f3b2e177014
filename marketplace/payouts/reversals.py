"""Takes paid-out money back when a refund leaves its earner in debt, and books each reversal once, whoever made it."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from marketplace import gateway
from marketplace.gateway.objects import rounded_up
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account, Wallet
from marketplace.ledger.queries import amount_in
from marketplace.payouts import queries
from marketplace.payouts.models import Payout, Reversal

REVERSIBLE_FOR = timedelta(days=90)
ASK_AGAIN_AFTER = timedelta(days=7)

State = Reversal.State
logger = logging.getLogger(__name__)


def debtors(*, now: datetime) -> QuerySet[Wallet]:
    """Those with a payout to take their debt from."""
    owing = Account.objects.filter(wallet=OuterRef("pk"), kind=AccountKind.EARNINGS, balance_micros__lt=0)
    connected = Wallet.objects.filter(Exists(owing), connected_accounts__in=queries.accounts_in_use())
    return connected.filter(Exists(_reversible(now).filter(account__wallet=OuterRef("pk"))))


@transaction.atomic
def begin(wallet: Wallet, *, now: datetime) -> Reversal | None:
    """One at a time, from the latest payout. The debt is rounded up to a cent, and the change stays in the earnings."""
    ledger.lock(wallet)
    debt = -amount_in(wallet, AccountKind.EARNINGS)
    payouts = _reversible(now).filter(account__wallet=wallet).order_by("-created_at")
    found = payouts.values_list("pk", F("amount_micros") - F("reversed_micros")).first()
    if debt <= 0 or not found:
        return None
    payout_id, left = found
    amount = min(rounded_up(debt), left)
    return Reversal.objects.create(payout_id=payout_id, amount_micros=amount, due_at=now)


def send(reversal: Reversal, *, now: datetime) -> None:
    """As with a payout: the same key each time, and a look before any retry."""
    if not reversal.claim(now=now):
        return
    try:
        if reversal.attempts > 1:
            catch_up(reversal.payout)
        if Reversal.objects.filter(pk=reversal.pk, state=State.PENDING).exists():
            _ask(reversal)
    except gateway.GatewayError as error:
        logger.warning("The %s is unconfirmed, and will be tried again: %s", reversal, error)


def catch_up(payout: Payout) -> None:
    for made in gateway.list_reversals(payout.stripe_id):
        _book(payout, made)


def _reversible(now: datetime) -> QuerySet[Payout]:
    under_way = Reversal.objects.filter(payout__account=OuterRef("account"), state=State.PENDING)
    refused = Reversal.objects.filter(payout=OuterRef("pk"), state=State.REFUSED, due_at__gt=now - ASK_AGAIN_AFTER)
    recent = queries.payouts_in_use().filter(state=State.DONE, created_at__gt=now - REVERSIBLE_FOR)
    askable = queries.with_reversed_micros(recent.filter(~Exists(under_way), ~Exists(refused)))
    return askable.filter(amount_micros__gt=F("reversed_micros"))


def _ask(reversal: Reversal) -> None:
    try:
        made = gateway.create_reversal(
            key=reversal.reference,
            reference=reversal.reference,
            transfer_id=reversal.payout.stripe_id,
            amount_micros=reversal.amount_micros,
        )
    except gateway.Refused as error:
        Reversal.objects.filter(pk=reversal.pk, state=State.PENDING).update(state=State.REFUSED, refusal=str(error))
        catch_up(reversal.payout)  # somebody may have reversed it already
    else:
        _book(reversal.payout, made)


@transaction.atomic
def _book(payout: Payout, made: gateway.Reversal) -> None:
    ledger.lock(wallet := payout.account.wallet)
    if payout.reversals.filter(stripe_id=made.id).exists():
        return
    asked = payout.reversals.filter(stripe_id="", amount_micros=made.amount_micros)
    unasked = Reversal(payout=payout, amount_micros=made.amount_micros, due_at=made.created_at)
    reversal = next((each for each in asked if each.reference == made.reference), unasked)
    reversal.state, reversal.stripe_id, reversal.refusal = State.DONE, made.id, ""
    reversal.save()
    kind = TransferKind.PAYOUT_REVERSED
    ledger.post(kind, wallet=wallet, amount_micros=made.amount_micros, reference=reversal.reference)
