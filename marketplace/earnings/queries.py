"""What one wallet has earned. Nothing here reads who paid, or what they asked for."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import TruncDate

from marketplace.catalog.models import Listing
from marketplace.earnings.models import Share
from marketplace.ledger.models import Wallet

_MICROS = Sum("amount_micros", default=0)


def shares_of(wallet: Wallet) -> QuerySet[Share]:
    """Latest first."""
    return wallet.shares.select_related("sale__listing").order_by("-pk")


def maturing_micros(wallet: Wallet) -> int:
    return int(_maturing(wallet).aggregate(micros=_MICROS)["micros"])


def contested_micros(wallet: Wallet) -> int:
    """The part of what is maturing that waits for an operator."""
    return int(_maturing(wallet).filter(sale__is_contested=True).aggregate(micros=_MICROS)["micros"])


def schedule(wallet: Wallet) -> QuerySet[Any, Any]:
    """The rest, by the `day` on which it is due."""
    by_day = _maturing(wallet).filter(sale__is_contested=False).values(day=TruncDate("sale__matures_at", tzinfo=UTC))
    return by_day.annotate(micros=_MICROS, sales=Count("pk")).order_by("day")


def last_days(count: int, *, today: date) -> list[date]:
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def by_day(wallet: Wallet, days: list[date]) -> dict[date, list[int]]:
    """For each day, an amount for each `Share.Role`."""
    rows = _earned_since(wallet, days[0]).values_list(TruncDate("sale__created_at", tzinfo=UTC), "role")
    earned = defaultdict(int, {(day, role): micros for day, role, micros in rows.annotate(micros=_MICROS)})
    return {day: [earned[day, role] for role in Share.Role.values] for day in days}


def by_team(wallet: Wallet, *, since: date, at_most: int) -> list[tuple[Listing | None, int]]:
    """Highest first."""
    totals = _earned_since(wallet, since).values_list("sale__listing").annotate(micros=_MICROS)
    top = list(totals.order_by("-micros", "sale__listing")[:at_most])
    listings = Listing.objects.in_bulk([listing_id for listing_id, _ in top if listing_id])
    return [(listings.get(listing_id), micros) for listing_id, micros in top]


def _maturing(wallet: Wallet) -> QuerySet[Share]:
    return wallet.shares.filter(sale__matured_at=None, sale__refunded_at=None)


def _earned_since(wallet: Wallet, day: date) -> QuerySet[Share]:
    return wallet.shares.filter(sale__refunded_at=None, sale__created_at__gte=datetime.combine(day, time(), UTC))
