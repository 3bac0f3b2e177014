"""A wallet's statement for one UTC month, or for all time."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.db.models import QuerySet, Sum

from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import OWNERS_ACCOUNTS, AccountKind
from marketplace.ledger.models import Transfer, Wallet
from marketplace.refusals import Refusal

_MONTH = re.compile(r"(2\d{3})-(0[1-9]|1[0-2])", re.ASCII)


@dataclass(frozen=True)
class Balances:
    kind: AccountKind
    opening_micros: int
    closing_micros: int

    @property
    def name(self) -> str:
        return OWNERS_ACCOUNTS[self.kind]

    @property
    def change_micros(self) -> int:
        return self.closing_micros - self.opening_micros


@dataclass(frozen=True)
class Statement:
    month: datetime | None
    transfers: QuerySet[Transfer]  # newest first
    before: QuerySet[Transfer]

    @cached_property
    def balances(self) -> list[Balances]:
        """One for each of the owner's accounts."""
        opening, change = _sums(self.before), _sums(self.transfers)
        return [Balances(kind, opening[kind], opening[kind] + change[kind]) for kind in OWNERS_ACCOUNTS]


def read_month(typed: str) -> datetime | None:
    if not typed:
        return None
    if not (found := _MONTH.fullmatch(typed)):
        raise Refusal("Write the month as a year and its number, such as 2027-01.", field="month")
    return datetime(int(found[1]), int(found[2]), 1, tzinfo=UTC)


def months_of(wallet: Wallet) -> list[datetime]:
    """Those in which anything moved, newest first."""
    return list(ledger.statement(wallet).datetimes("created_at", "month", order="DESC", tzinfo=UTC))


def of(wallet: Wallet, month: datetime | None) -> Statement:
    """It ends at the transfer that is newest now, so its lines add up to its balances while money goes on moving."""
    so_far = ledger.statement(wallet)
    so_far = so_far.filter(pk__lte=so_far.values_list("pk", flat=True).first() or 0)
    before, within = so_far.none(), so_far
    if month:
        following = (month + timedelta(days=31)).replace(day=1)
        before = so_far.filter(created_at__lt=month)
        within = so_far.filter(created_at__gte=month, created_at__lt=following)
    return Statement(month, within, before)


def _sums(transfers: QuerySet[Transfer]) -> dict[AccountKind, int]:
    sums = transfers.aggregate(**{f"all_{kind}": Sum(kind.value, default=0) for kind in OWNERS_ACCOUNTS})
    return {kind: int(sums[f"all_{kind}"]) for kind in OWNERS_ACCOUNTS}
