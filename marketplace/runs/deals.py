"""Fixes at launch what a run's buyer will owe, and to whom. A form shows the quote that the launch is then held to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from agents_runtime.core.money import format_usd
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import CapTooSmall
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Pricing
from marketplace.catalog.queries import is_insider
from marketplace.earnings import splits
from marketplace.earnings.models import Sale
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.ledger.models import Currency
from marketplace.organisations.models import Organisation
from marketplace.pricing import hopeless
from marketplace.pricing.prices import Price
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import guarantees
from marketplace.runs.models import Run


@dataclass(frozen=True)
class Quote:
    price: Price
    note: str = ""  # why it is not the listed price
    is_carried_on: bool = False  # from the run that is continued
    unavailable: str = ""  # why a launch would be refused


def quote(user: User | None, listing: Listing, organisation: Organisation | None = None) -> Quote:
    """For a launch, a change or a fork, each of which is a new deal. The organisation is the one that would pay."""
    payer = organisation or user
    party_id = payer.party_id if payer else None
    return _with_availability(_listed(user, listing, party_id), listing, user, party_id)


def quote_to_continue(run: Run) -> Quote:
    return _with_availability(_left_of(run), run.version.listing, run.owner, run.wallet.party_id)


def price_of(run: Run) -> Price:
    return Price(Pricing(run.pricing), run.fee_micros, run.cover_micros)


def strike(run: Run, order: Order, seen: Price | None = None) -> None:
    """Fills in the deal of a run that is not saved yet. With no price `seen`, only the cap bounds what is agreed to."""
    listing, earlier = run.version.listing, run.continues
    quoted = _left_of(earlier) if earlier else _listed(run.owner, listing, run.wallet.party_id)
    price = quoted.price
    _require_open(quoted)
    if seen is not None and not _is_agreed(price, seen=seen, listed=Price.of(listing)):
        raise price.changed()
    _require_fit(price, order)
    run.pricing, run.fee_micros, run.cover_micros = price.pricing, price.price_micros, price.cover_micros
    run.is_withheld = price.needs_checks
    if not price.is_free:
        split = splits.Split(**earlier.split) if earlier and quoted.is_carried_on else splits.for_listing(listing)
        run.split = split.model_dump(mode="json")
        if price.is_guaranteed:
            run.cap_micros, run.guarantor = price.price_micros, ledger.counterpart(run.wallet, split.earner)


def pledge(run: Run) -> None:
    """The part of a deal that needs the launch's locks, since another launch may have got there first."""
    if run.continues:
        run.continues.refresh_from_db(fields=["is_withheld"])  # it may have been bought meanwhile
        _require_open(quoted := _left_of(run.continues))
        if quoted.price != price_of(run):
            raise quoted.price.changed()
    require_backing(run)
    if run.guarantor:
        ledger.post(TransferKind.PLEDGE, wallet=run.guarantor, amount_micros=run.cover_micros, reference=run.reference)


def require_backing(run: Run) -> None:
    if run.guarantor is None:
        return
    listing, party_id = run.version.listing, run.wallet.party_id
    if why := guarantees.why_unavailable(listing, run.cover_micros, user=run.owner, party_id=party_id):
        raise Conflict(why)


@contextmanager
def explaining_the_work_cap(run: Run) -> Iterator[None]:
    """The engine knows only the part of the cap that is left for the work, which is not what the buyer typed."""
    try:
        yield
    except Refusal as refusal:
        cause = refusal.__cause__
        if not (run.fee_micros and isinstance(cause, CapTooSmall)):
            raise
        needed = format_usd(cause.needed_micros)
        left = f"{format_usd(run.work_cap_micros)} for the work, and its first call needs {needed}"
        if run.guarantor:
            raise Conflict(f"This team's guarantee allows {left}. Ask for less, or choose another team.") from refusal
        raise Refusal(f"After the fee, this cap leaves {left}. Raise the cap.", field="cap_micros") from refusal


def _listed(user: User | None, listing: Listing, party_id: int | None) -> Quote:
    price = Price.of(listing)
    if price.is_free:
        return Quote(price)
    if is_insider(user, listing):
        return Quote(Price(), f"This is your own team, so you pay no fee. Buyers pay {price.label}.")
    if party_id and _has_bought(party_id, listing):
        return Quote(Price(), "You have bought this team, so there is no fee.")
    return Quote(price)


def _left_of(earlier: Run) -> Quote:
    """A fee pays for one job, so once it is paid or waived only the first continuation shares in it."""
    listing, price, party_id = earlier.version.listing, price_of(earlier), earlier.wallet.party_id
    paid = Sale.objects.filter(subject=earlier.reference, refunded_at=None).exclude(kind=Sale.Kind.WAGE)
    if price.is_free or (price.needs_checks and not earlier.is_withheld) or paid.exists():
        if listing.pricing == Pricing.FREE:
            return Quote(Price())
        if earlier.continuations.exists():
            anew = _listed(earlier.owner, listing, party_id)
            return replace(anew, note=anew.note or "This run was continued before, so doing it again is a new job.")
        return Quote(Price(), "A continuation is the same job, so there is no further fee.")
    if not (listing.owner and listing.owner.is_active):
        return Quote(Price(), "This team's creator has left the store, so there is no fee.")
    if earlier.is_withheld and not earlier.hired_by_id and earlier.continuations.exists():
        # Paying once reveals every run of the job, so it must not branch.
        return Quote(price, unavailable="This run has been continued already. Go on from the later run.")
    if price.pricing == Pricing.ONE_TIME and _has_bought(party_id, listing):
        return Quote(Price(), "You have bought this team, so there is no fee.")
    if price.is_guaranteed and earlier.paid_micros:
        left = price.price_micros - earlier.paid_micros
        return Quote(
            Price(price.pricing, left, min(price.cover_micros, left)),
            f"The {format_usd(earlier.paid_micros)} that you have paid counts towards the price.",
            is_carried_on=True,
            unavailable="" if left else "This run has used its whole price, so it cannot go on.",
        )
    return Quote(price, "A continuation keeps the price that the job began with.", is_carried_on=True)


def _has_bought(party_id: int, listing: Listing) -> bool:
    """A purchase holds whatever the team is priced at later."""
    sales = listing.sales.filter(kind=Sale.Kind.ONE_TIME, refunded_at=None)
    return sales.filter(wallet__party=party_id, wallet__currency=Currency.in_use()).exists()


def _with_availability(quoted: Quote, listing: Listing, user: User | None, party_id: int | None) -> Quote:
    if quoted.unavailable or not quoted.price.is_guaranteed:
        return quoted
    why = guarantees.why_unavailable(listing, quoted.price.cover_micros, user=user, party_id=party_id)
    return replace(quoted, unavailable=why)


def _is_agreed(price: Price, *, seen: Price, listed: Price) -> bool:
    """Nobody minds a fee that has gone, unless a guarantee has gone with it."""
    return price == seen or (price.is_free and (seen == listed or not seen.is_guaranteed))


def _require_open(quoted: Quote) -> None:
    if quoted.unavailable:
        raise Conflict(quoted.unavailable)


def _require_fit(price: Price, order: Order) -> None:
    if price.needs_checks and not order.acceptance:
        raise Refusal("This team is paid only if your acceptance checks pass. Add at least one.", field="checks")
    if price.is_guaranteed and (why := hopeless.why(order.acceptance)):
        raise Refusal(f"No delivery could pass these checks, so they cannot be guaranteed. {why}", field="checks")
    if not price.is_free and order.cap_micros < price.with_work(1):
        needs = "at least that" if price.is_guaranteed else "more than that, to pay for the work too"
        raise Refusal(f"The fee is {format_usd(price.price_micros)}. The cap must be {needs}.", field="cap_micros")
