"""Buying a withheld delivery as it is, after a Stop or a failure."""

from dataclasses import dataclass

from django.db import transaction

from agents_runtime.core.money import format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.catalog.models import Pricing
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import queries as ledger
from marketplace.ledger.services import lock
from marketplace.refusals import Conflict, ShortWallet
from marketplace.runs import paying, queries, withholding
from marketplace.runs.models import Run


@dataclass(frozen=True)
class Offer:
    file_count: int  # of those that the team wrote or changed
    size: int  # in bytes
    price_micros: int
    why_not: str  # empty if it can be bought now


def offer(run: Run) -> Offer | None:
    """None unless the run is withheld."""
    if not run.is_veiled:
        return None
    given = queries.starting_files(run)
    made = [file for path, file in queries.manifest(run).items() if given.get(path) != file]
    deal = withholding.same_deal(run)
    return Offer(len(made), sum(file.size for file in made), _price_micros(deal), _why_not(run, deal, bool(made)))


@transaction.atomic
def buy(*, run: Run, price_micros: int) -> int:
    """`price_micros` is what the buyer was told. Returns what they paid: nothing, for what is already theirs."""
    accounts.lock(run.owner)  # as a launch does, so no continuation begins meanwhile
    run.refresh_from_db()
    if (offered := offer(run)) is None:
        return 0
    standing.require_unsuspended(run.owner)
    if offered.why_not:
        raise Conflict(offered.why_not)
    if price_micros != offered.price_micros:
        raise Conflict(f"The price is {format_usd(offered.price_micros)}. Nothing was bought.", field="price_micros")
    bought = withholding.lock_ended(withholding.same_deal(run))
    if bought and price_micros:  # a continuation that was verified a moment ago leaves nothing to buy
        _pay(run, price_micros)
    for each in bought:
        withholding.reveal(each)
    run.refresh_from_db()
    return price_micros if bought else 0


def _price_micros(deal: list[Run]) -> int:
    """A guaranteed price includes the model's cost, which a buyer who stopped the run has paid already."""
    first = deal[0]
    if not ((creator := first.version.listing.owner) and creator.is_active):  # as for a continuation: nobody is owed
        return 0
    paid = sum(each.paid_micros for each in deal) if first.pricing == Pricing.GUARANTEED else 0
    return max(0, first.fee_micros - paid)


def _why_not(run: Run, deal: list[Run], has_files: bool) -> str:
    if run.hired_by_id and run.is_withheld:
        return "Another run hired this one. Its work is shown only if it is verified, and cannot be bought."
    if run.hired_by_id:
        return "Another run hired this one, so its work comes with that run's delivery."
    if not run.ended_at:
        return "The run is still going. Wait for it, or stop it."
    if not has_files:
        return "The team made no files, so there is nothing to buy."
    if run.version.listing.taken_down_at:
        return "The store has taken this team down, so its work cannot be bought."
    if not all(each.ended_at for each in deal):
        return "A continuation of this run is still going, and its fee would pay for both. Wait for it, or stop it."
    return ""


def _pay(run: Run, price_micros: int) -> None:
    lock(run.wallet)
    if organisation := paying.organisation_of(run):
        paying.require_allowance_to_buy(run.owner, organisation, price_micros)
    if (available := ledger.balance(run.wallet).available_micros) < price_micros:
        there = format_usd(max(0, available))
        raise ShortWallet(f"The price is {format_usd(price_micros)}, and the wallet has {there} available. Top it up.")
    earnings.sell(
        Sale.Kind.DELIVERY,
        wallet=run.wallet,
        amount_micros=price_micros,
        split=Split(**run.split),
        subject=run.reference,
        listing=run.version.listing,
    )
