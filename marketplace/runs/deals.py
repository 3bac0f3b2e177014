"""Fixes at launch what a run's buyer will owe, and to whom."""

from agents_runtime.core.money import format_usd
from agents_runtime.engine.order import Order
from marketplace.catalog.models import Pricing
from marketplace.catalog.queries import is_insider
from marketplace.earnings import services as earnings
from marketplace.earnings import splits
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.refusals import Conflict, Refusal, ShortWallet
from marketplace.runs.models import Run


def strike(run: Run, order: Order) -> None:
    """Fills in the deal of a run that is not saved yet."""
    if run.continues:
        _carry_on(run, run.continues)
    else:
        _at_the_listed_price(run)
    pricing = Pricing(run.pricing)
    run.is_withheld = pricing.is_for_results
    if pricing.is_for_results and not order.acceptance:
        raise Refusal("This team is paid only if your acceptance checks pass. Add at least one.", field="checks")
    is_guaranteed = pricing is Pricing.GUARANTEED
    if run.fee_micros and (run.cap_micros < run.fee_micros or (run.cap_micros == run.fee_micros and not is_guaranteed)):
        needs = "at least that" if is_guaranteed else "more than that, to pay for the work too"
        raise Refusal(f"The fee is {format_usd(run.fee_micros)}. The cap must be {needs}.", field="cap_micros")
    if is_guaranteed:
        run.cap_micros = run.fee_micros


def pledge(run: Run) -> None:
    if run.guarantor is None:
        return
    try:
        ledger.post(TransferKind.PLEDGE, wallet=run.guarantor, amount_micros=run.cover_micros, reference=run.reference)
    except ShortWallet as error:
        raise Conflict("This team's creator cannot guarantee another run just now. Try again later.") from error


def _at_the_listed_price(run: Run) -> None:
    listing = run.version.listing
    if listing.pricing == Pricing.FREE or is_insider(run.owner, listing):
        return
    if listing.pricing == Pricing.ONE_TIME and earnings.owns(run.wallet, listing):
        return
    split = splits.for_listing(listing)
    run.pricing, run.fee_micros, run.split = listing.pricing, listing.price_micros, split.model_dump(mode="json")
    if listing.pricing == Pricing.GUARANTEED:
        run.cover_micros, run.guarantor = listing.cover_micros, ledger.counterpart(run.wallet, split.earner)


def _carry_on(run: Run, earlier: Run) -> None:
    """A continuation owes what is left of the first deal."""
    is_paid = run.wallet.purchases.filter(subject=earlier.reference).exclude(kind="wage").exists()
    is_paid = is_paid or (Pricing(earlier.pricing).is_for_results and not earlier.is_withheld)
    if is_paid or earlier.pricing == Pricing.FREE:
        return
    run.pricing, run.fee_micros, run.split = earlier.pricing, earlier.fee_micros, earlier.split
    if earlier.guarantor:
        run.fee_micros -= earlier.paid_micros
        if not run.fee_micros:
            raise Conflict("This run has used its whole price, so it cannot go on.")
        run.cover_micros, run.guarantor = min(earlier.cover_micros, run.fee_micros), earlier.guarantor
