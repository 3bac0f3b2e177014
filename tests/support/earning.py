"""Creators who have earned something, and can be paid."""

import uuid
from datetime import timedelta

from django.utils import timezone

from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.payouts import onboarding, services


def later(**span):
    return timezone.now() + timedelta(**span)


def earned(creator, micros, *, matured=True, **split):
    """A sale of their own to themselves, in the money that the store uses, all of which is their share."""
    wallet, subject = ledger.wallet_of(creator.party), uuid.uuid4().hex
    credit = TransferKind.DEMO_GRANT if wallet.is_demo else TransferKind.TOP_UP
    ledger.post(credit, wallet=wallet, amount_micros=micros, reference=subject)
    whole = Split(**{"earner": creator.party_id, "share_bps": 10_000} | split)
    sale = earnings.sell(
        Sale.Kind.DELIVERY, wallet=wallet, amount_micros=micros, split=whole, subject=subject, listing=None
    )
    if matured:
        earnings.mature(now=sale.matures_at)
    return Sale.objects.filter(pk=sale.pk)


def onboarded(creator, stripe):
    """Returns the id of their connected account."""
    onboarding.link(user=creator, refresh_url="http://127.0.0.1/again", return_url="http://127.0.0.1/back")
    account_id = stripe.onboard()
    onboarding.check(user=creator)
    return account_id


def paid_out(creator, micros, nonce=None):
    return services.pay_out(user=creator, amount_micros=micros, nonce=nonce or uuid.uuid4(), now=timezone.now())
