"""Setting a price. Runs that have been launched and forks that have been made keep the terms that they had."""

from django.db import transaction

from agents_runtime.core.money import MICROS_PER_USD, format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.catalog.queries import edited_by
from marketplace.earnings.splits import MAX_ROYALTIES_BPS
from marketplace.pricing.prices import Price
from marketplace.refusals import Conflict, Forbidden, Refusal

MIN_PRICE_MICROS = MICROS_PER_USD // 100
MAX_PRICE_MICROS = 1_000 * MICROS_PER_USD


@transaction.atomic
def set_price(*, user: User, listing: Listing, price: Price, royalty_bps: int | None = None) -> None:
    """The royalty that new forks will owe stays as it is, unless one is given."""
    accounts.lock(user)
    standing.require_unsuspended(user)
    if not edited_by(user).filter(pk=listing.pk, is_scratch=False).exists():
        raise Forbidden("You cannot change this team.")
    if listing.organisation_id:
        raise Conflict("An organisation's team has no price: only its members can run it, and they pay no fee.")
    require_sound(price)
    if price.is_guaranteed and listing.offered and listing.offered.team.pays_others:
        raise Refusal("A team that hires teams or pays people cannot have a guaranteed price.", field="pricing")
    fields = {"pricing": price.pricing, "price_micros": price.price_micros, "cover_micros": price.cover_micros}
    if royalty_bps is not None:
        if not 0 <= royalty_bps <= MAX_ROYALTIES_BPS:
            raise Refusal(f"A royalty is between 0% and {MAX_ROYALTIES_BPS // 100}%.", field="royalty_bps")
        fields["royalty_asked_bps"] = royalty_bps
    Listing.objects.filter(pk=listing.pk).update(**fields)
    listing.refresh_from_db(fields=list(fields))


def require_sound(price: Price) -> None:
    least, most = format_usd(MIN_PRICE_MICROS), format_usd(MAX_PRICE_MICROS)
    if price.is_free and price.price_micros:
        raise Refusal("A free team has no price. Leave it out, or choose another pricing.", field="price_micros")
    if not price.is_free and not MIN_PRICE_MICROS <= price.price_micros <= MAX_PRICE_MICROS:
        raise Refusal(f"A price is between {least} and {most}.", field="price_micros")
    if not price.is_guaranteed and price.cover_micros:
        raise Refusal("Only a guaranteed price has a cover.", field="cover_micros")
    if price.is_guaranteed and not MIN_PRICE_MICROS <= price.cover_micros <= price.price_micros:
        raise Refusal(
            f"The cover is between {least} and the price, {format_usd(price.price_micros)}, "
            "since the price must pay for the work.",
            field="cover_micros",
        )
