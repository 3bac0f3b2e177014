"""Who gets what of a fee."""

import itertools

from pydantic import BaseModel, ConfigDict

from marketplace.catalog import lineage
from marketplace.catalog.models import Listing
from marketplace.earnings.models import WHOLE_BPS, Policy, Share

MAX_ROYALTIES_BPS = 5_000


class Split(BaseModel):
    """Parties are named by id. Runs store it, so a field may be added but never changed."""

    model_config = ConfigDict(frozen=True)

    earner: int
    role: Share.Role = Share.Role.CREATOR
    share_bps: int  # of the fee; the rest is the store's
    royalties: tuple[tuple[int, int], ...] = ()  # a party, and its bps of that share

    def divide(self, amount_micros: int) -> list[tuple[int, Share.Role, int]]:
        """Every other part is rounded down, and the earner gets all that is left."""
        share = amount_micros - amount_micros * (WHOLE_BPS - self.share_bps) // WHOLE_BPS
        owed = [(party, Share.Role.ROYALTY, share * bps // WHOLE_BPS) for party, bps in self.royalties]
        parts = [(self.earner, self.role, share - sum(micros for _, _, micros in owed)), *owed]
        return [part for part in parts if part[2]]


def for_listing(listing: Listing) -> Split:
    assert listing.owner, "a built-in team has no creator to pay"
    share_bps = Policy.current().creator_share_bps
    return Split(earner=listing.owner.party_id, share_bps=share_bps, royalties=royalties_owed_by(listing))


def for_person(party_id: int) -> Split:
    return Split(earner=party_id, role=Share.Role.PERSON, share_bps=Policy.current().creator_share_bps)


def royalties_owed_by(listing: Listing) -> tuple[tuple[int, int], ...]:
    """A fork takes over what its parent owes, so forking twice sheds nothing. The oldest claims come first."""
    line = [listing, *(version.listing for version in lineage.ancestors(listing.forked_from))]
    owed, left = [], MAX_ROYALTIES_BPS
    for fork, parent in reversed(list(itertools.pairwise(line))):
        is_owed = parent.owner and parent.owner.is_active and parent.owner_id != listing.owner_id
        if parent.owner and is_owed and (bps := min(fork.royalty_owed_bps, left)):
            owed.append((parent.owner.party_id, bps))
            left -= bps
    return tuple(owed)
