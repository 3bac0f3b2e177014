from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, F, QuerySet, When
from django.db.models.expressions import RawSQL

from marketplace.accounts.models import Party
from marketplace.ledger.kinds import OWNERS_ACCOUNTS, AccountKind
from marketplace.ledger.models import Account, Currency, Transfer, Wallet

_OWNERS = (Account.Kind.AVAILABLE, Account.Kind.HELD)
# The array keeps PostgreSQL from walking the whole ledger in order, in the hope of meeting a page of this wallet's.
_TOUCHING = "SELECT unnest(ARRAY(SELECT id FROM ledger_transfer WHERE source_id = ANY(%s) OR destination_id = ANY(%s)))"


@dataclass(frozen=True)
class Balance:
    available_micros: int
    held_micros: int


def balance(wallet: Wallet) -> Balance:
    by_kind = dict(wallet.accounts.values_list("kind", "balance_micros"))
    return Balance(*(by_kind.get(kind, 0) for kind in _OWNERS))


def amount_in(wallet: Wallet, kind: AccountKind) -> int:
    return wallet.accounts.filter(kind=kind).values_list("balance_micros", flat=True).first() or 0


def real_money_of(party: Party) -> int:
    """What is available, whichever mode the store is in now. Below zero is a debt."""
    wallet = party.wallets.filter(currency=Currency.USD).first()
    return balance(wallet).available_micros if wallet else 0


def statement(wallet: Wallet) -> QuerySet[Transfer]:
    """The transfers that touched the owner's money, newest first, each with its change to `available`, `held` etc."""
    ids = dict(wallet.accounts.filter(kind__in=OWNERS_ACCOUNTS).values_list("kind", "pk"))
    changes = {
        kind.value: Case(
            When(destination=ids.get(kind, 0), then=F("amount_micros")),
            When(source=ids.get(kind, 0), then=-F("amount_micros")),
        )
        for kind in OWNERS_ACCOUNTS
    }
    touched = Transfer.objects.filter(pk__in=RawSQL(_TOUCHING, [list(ids.values())] * 2))
    return touched.annotate(**changes).order_by("-pk")


def amounts(reference: str) -> dict[str, int]:
    """What was moved for one thing, by kind of transfer."""
    return dict(Transfer.objects.filter(reference=reference).values_list("kind", "amount_micros"))


class Posting(NamedTuple):
    reference: str
    kind: str
    amount_micros: int
    from_wallet: int
    to_wallet: int

    def __str__(self) -> str:
        return f"{self.reference}: {self.kind} of {self.amount_micros} micros from wallet {self.from_wallet}"


def differences(due: Iterable[Posting], *, prefix: str) -> Iterator[str]:
    """For an audit: how the transfers whose references begin so differ from those that are due."""
    fields = "reference", "kind", "amount_micros", "source__wallet", "destination__wallet"
    posted = {Posting(*row) for row in Transfer.objects.filter(reference__startswith=prefix).values_list(*fields)}
    expected = {posting for posting in due if posting.amount_micros}
    yield from (f"The ledger lacks {posting}." for posting in sorted(expected - posted))
    yield from (f"Nothing explains {posting}." for posting in sorted(posted - expected))
