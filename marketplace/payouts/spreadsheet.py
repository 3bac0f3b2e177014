"""A year of one wallet's earnings and payouts as CSV. No cell is free text, so none can be a formula."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from agents_runtime.core.money import MICROS_PER_USD
from marketplace.earnings import queries as earnings
from marketplace.ledger.models import Wallet
from marketplace.payouts import queries
from marketplace.payouts.models import Payout, Reversal
from marketplace.refusals import Refusal

MAX_ROWS = 100_000
BATCH = 2_000

_Row = tuple[datetime, str, str, int, str, str, str]


def as_csv(wallet: Wallet, *, year: int, month: int | None = None) -> str:
    """Oldest first. Money that left for Stripe is negative."""
    during = {"created_at__year": year} | ({"created_at__month": month} if month else {})
    rows = sorted(_rows(wallet, during))
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(["at", "kind", "team", "amount", "currency", "state", "matures", "reference"])
    for at, kind, team, micros, *rest in rows:
        amount = f"{Decimal(micros) / MICROS_PER_USD:.6f}"
        writer.writerow([at.isoformat(timespec="seconds"), kind, team, amount, wallet.currency, *rest])
    return output.getvalue()


def _rows(wallet: Wallet, during: dict[str, int]) -> Iterator[_Row]:
    shares = earnings.shares_of(wallet).filter(**{f"sale__{lookup}": value for lookup, value in during.items()})
    if (count := shares.count()) > MAX_ROWS:
        raise Refusal(f"A download holds {MAX_ROWS:,} sales, and this would have {count:,}. Choose one month.")
    for share in shares.iterator(BATCH):
        sale, kind = share.sale, share.get_role_display().lower()
        team, matures = sale.listing.slug if sale.listing else "", f"{sale.matured_at or sale.matures_at:%Y-%m-%d}"
        yield sale.created_at, kind, team, share.amount_micros, sale.state, matures, share.reference
    for payout in queries.payouts_of(wallet).filter(**during):
        yield payout.created_at, "payout", "", -payout.amount_micros, payout.state, "", payout.stripe_id
    for each in Reversal.objects.filter(payout__account__wallet=wallet, state=Payout.State.DONE, **during):
        yield each.created_at, "reversal", "", each.amount_micros, each.state, "", each.stripe_id
