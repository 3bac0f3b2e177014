"""What a creator can do with their earnings. Each happens once for its `nonce` and amount."""

import uuid
from datetime import datetime

from django.db import transaction

from agents_runtime.core.money import MICROS_PER_USD, format_usd
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.gateway.objects import MICROS_PER_CENT, rounded_down
from marketplace.ledger import queries as balances
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import ROUTES, AccountKind, TransferKind
from marketplace.ledger.models import Wallet
from marketplace.payouts import onboarding, transfers
from marketplace.payouts.models import Payout
from marketplace.refusals import Conflict, Refusal, ShortWallet

MIN_PAYOUT_MICROS = 1 * MICROS_PER_USD
MAX_PAYOUT_MICROS = 100_000 * MICROS_PER_USD


def payable_micros(earnings_micros: int) -> int:
    """The largest payout that those earnings allow; 0 if they allow none."""
    whole_cents = min(rounded_down(earnings_micros), MAX_PAYOUT_MICROS)
    return whole_cents if whole_cents >= MIN_PAYOUT_MICROS else 0


def pay_out(*, user: User, amount_micros: int, nonce: uuid.UUID, now: datetime) -> Payout:
    """Makes the first attempt at once. If that settles nothing, the sweeper carries on."""
    payout = begin(user=user, amount_micros=amount_micros, nonce=nonce, now=now)
    transfers.send(payout, now=now)
    payout.refresh_from_db()
    return payout


def begin(*, user: User, amount_micros: int, nonce: uuid.UUID, now: datetime) -> Payout:
    """Sets the money aside, and saves the row that every attempt takes its key from."""
    standing.require_verified(user, to="be paid")
    if not MIN_PAYOUT_MICROS <= amount_micros <= MAX_PAYOUT_MICROS:
        limits = f"{format_usd(MIN_PAYOUT_MICROS)} and {format_usd(MAX_PAYOUT_MICROS)}"
        raise Refusal(f"A payout is between {limits}.", field="amount")
    if amount_micros % MICROS_PER_CENT:
        raise Refusal("A payout is in whole cents. What is left stays in your earnings.", field="amount")
    account = onboarding.require_account(user)
    payout_id = uuid.uuid5(nonce, f"{account.pk}:{amount_micros}")
    sent_before = Payout.objects.filter(pk=payout_id)
    if not (sent_before.exists() or onboarding.check(user=user)):
        raise Conflict("Stripe cannot pay you yet. Finish setting up payouts.")
    with transaction.atomic():
        ledger.lock(wallet := account.wallet)
        if earlier := sent_before.first():
            return earlier
        if (available := balances.amount_in(wallet, AccountKind.AVAILABLE)) < 0:
            raise Conflict(f"Your wallet owes {format_usd(-available)}. Move earnings to it, or top it up, first.")
        payout = Payout(id=payout_id, account=account, amount_micros=amount_micros, due_at=now)
        _move(TransferKind.PAYOUT, wallet, amount_micros, payout.reference)
        payout.save(force_insert=True)
        return payout


@transaction.atomic
def keep(*, user: User, amount_micros: int, nonce: uuid.UUID) -> None:
    """Moves earnings into the wallet, to be spent in the store."""
    standing.require_unsuspended(user)
    ledger.lock(wallet := ledger.wallet_of(user.party))
    _move(TransferKind.EARNINGS_KEPT, wallet, amount_micros, _reference("kept", wallet, amount_micros, nonce))


@transaction.atomic
def repay(*, user: User, amount_micros: int, nonce: uuid.UUID) -> None:
    """Settles refunded earnings from the wallet."""
    ledger.lock(wallet := ledger.wallet_of(user.party))
    reference = _reference("repaid", wallet, amount_micros, nonce)
    owed = max(0, -balances.amount_in(wallet, AccountKind.EARNINGS))
    if amount_micros > owed and not balances.amounts(reference):
        raise Refusal(f"You owe {format_usd(owed)}. Repay that or less.", field="amount")
    _move(TransferKind.EARNINGS_REPAID, wallet, amount_micros, reference)


def _reference(what: str, wallet: Wallet, amount_micros: int, nonce: uuid.UUID) -> str:
    return f"{what}:{wallet.pk}:{nonce.hex}:{amount_micros}"


def _move(kind: TransferKind, wallet: Wallet, amount_micros: int, reference: str) -> None:
    if amount_micros <= 0:
        raise Refusal("Give an amount above $0.", field="amount")
    source = ROUTES[kind].source
    if (there := balances.amount_in(wallet, source)) < amount_micros and not balances.amounts(reference):
        purse = "Your earnings have" if source is AccountKind.EARNINGS else "Your wallet has"
        raise ShortWallet(f"{purse} {format_usd(max(there, 0))} available.", field="amount")
    ledger.post(kind, wallet=wallet, amount_micros=amount_micros, reference=reference)
