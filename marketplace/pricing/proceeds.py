"""What a creator would be left with, worked out by the split that will pay them."""

from dataclasses import dataclass

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.earnings import splits
from marketplace.earnings.models import Share
from marketplace.pricing.prices import Price


@dataclass(frozen=True)
class Proceeds:
    """Of one sale. They add up to its price."""

    work_micros: int  # only a guaranteed price has the work inside it
    store_micros: int
    royalties_micros: int
    creator_micros: int


def of_a_sale(listing: Listing, price: Price, *, typical_work_micros: int | None) -> Proceeds:
    """With nothing known of the work's cost, a guarantee is taken to use its whole cover."""
    work = price.cover_micros if typical_work_micros is None else min(typical_work_micros, price.cover_micros)
    fee = price.price_micros - work
    parts = splits.for_listing(listing).divide(fee)
    shared = sum(micros for _, _, micros in parts)
    royalties = sum(micros for _, role, micros in parts if role == Share.Role.ROYALTY)
    return Proceeds(work, fee - shared, royalties, shared - royalties)


def royalty_asked(user: User, parent: Version) -> int:
    return 0 if parent.listing.owner_id == user.pk else parent.listing.royalty_asked_bps


def royalties_bps(listing: Listing) -> int:
    """Of its creator's share, to all of its ancestors together."""
    return sum(bps for _, bps in splits.royalties_owed_by(listing))


def royalties_of_a_fork_bps(user: User, parent: Version) -> int:
    return royalties_bps(Listing(owner=user, forked_from=parent, royalty_owed_bps=royalty_asked(user, parent)))
