"""One stake backs all of a creator's guarantees. It is the most that they can lose."""

import hashlib
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, Sum

from agents_runtime.core.money import MAX_MICROS, format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.ledger import queries as balances
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account, Currency, Transfer
from marketplace.refusals import Conflict, Refusal, ShortWallet


@dataclass(frozen=True)
class Stake:
    free_micros: int  # it can back new runs, or be taken back
    pledged_micros: int  # the most that the runs under way can lose

    @property
    def total_micros(self) -> int:
        return self.free_micros + self.pledged_micros


def of(user: User, currency: Currency | None = None) -> Stake:
    mine = Account.objects.filter(wallet__party=user.party_id, wallet__currency=currency or Currency.in_use())
    by_kind = dict(mine.values_list("kind", "balance_micros"))
    return Stake(by_kind.get(AccountKind.STAKE, 0), by_kind.get(AccountKind.PLEDGED, 0))


def lost_micros(user: User) -> int:
    """All that failed runs have taken, less what the store has given back."""
    mine = Transfer.objects.filter(source__wallet__party=user.party_id, source__wallet__currency=Currency.in_use())
    sums = mine.aggregate(
        paid=Sum("amount_micros", filter=Q(kind=TransferKind.COVER), default=0),
        refunded=Sum("amount_micros", filter=Q(kind=TransferKind.COVER_REFUND), default=0),
    )
    return int(sums["paid"] - sums["refunded"])


def can_back(listing: Listing, cover_micros: int) -> bool:
    return listing.owner is not None and of(listing.owner).free_micros >= cover_micros


@transaction.atomic
def add(*, user: User, amount_micros: int, key: str) -> None:
    """From the wallet, once for each key."""
    accounts.lock(user)
    standing.require_unsuspended(user)
    try:
        _move(TransferKind.STAKE, user, amount_micros, key)
    except ShortWallet as error:
        available = format_usd(max(balances.balance(ledger.wallet_of(user.party)).available_micros, 0))
        message = f"Your wallet has {available} available. Stake that or less, or top it up."
        raise ShortWallet(message, field="amount_micros") from error


def take_back(*, user: User, amount_micros: int, key: str) -> None:
    """To the wallet, once for each key. What is pledged stays until its runs have ended."""
    try:
        _move(TransferKind.UNSTAKE, user, amount_micros, key)
    except ShortWallet as error:
        message = f"You can take back at most {format_usd(of(user).free_micros)}, the part that no run has a claim on."
        raise ShortWallet(message, field="amount_micros") from error


def give_up_demo_stake(user: User) -> None:
    """For an account that is going. The caller holds its wallet's lock."""
    for wallet in user.party.wallets.filter(currency=Currency.DEMO):
        micros = balances.amount_in(wallet, AccountKind.STAKE)
        ledger.post(TransferKind.UNSTAKE, wallet=wallet, amount_micros=micros, reference=f"deletion:{user.pk}")


def _move(kind: TransferKind, user: User, amount_micros: int, key: str) -> None:
    if not 0 < amount_micros <= MAX_MICROS:
        raise Refusal(f"Give an amount above $0, and at most {format_usd(MAX_MICROS)}.", field="amount_micros")
    wallet = ledger.wallet_of(user.party)
    reference = f"stake:{wallet.pk}:{hashlib.sha256(key.encode(errors='replace')).hexdigest()}"
    try:
        ledger.post(kind, wallet=wallet, amount_micros=amount_micros, reference=reference)
    except Conflict as error:
        raise Conflict("This idempotency key was used for a different request. Use a new one.") from error
