"""A price as a value: what a listing asks, what a buyer saw, and what a run was launched at."""

import re
from dataclasses import dataclass

from agents_runtime.core.money import format_usd
from marketplace.catalog.models import Listing, Pricing
from marketplace.refusals import Conflict, Refusal

_TAG = re.compile(rf"({'|'.join(Pricing.values)}):(\d{{1,15}}):(\d{{1,15}})", re.ASCII)

_LABELS = {
    Pricing.FREE: "no fee",
    Pricing.PER_RUN: "{price} a run",
    Pricing.ONE_TIME: "{price} once",
    Pricing.PER_SUCCESS: "{price} per success",
    Pricing.GUARANTEED: "{price} guaranteed",
}
_OWED = {
    Pricing.FREE: "Whether the run succeeds, fails or is stopped, you pay for its model calls and no fee.",
    Pricing.PER_RUN: (
        "Whether the run succeeds, fails or is stopped, you pay a {price} fee and its model calls, "
        "but no fee if the store or the model's provider is at fault."
    ),
    Pricing.ONE_TIME: (
        "Whether the first run succeeds, fails or is stopped, you pay {price} once and its model calls, "
        "but no fee if the store or the model's provider is at fault; later runs cost only their calls."
    ),
    Pricing.PER_SUCCESS: (
        "If your checks pass, you pay a {price} fee and the model calls, and get the code; "
        "if the run fails or you stop it, you pay only for the calls, and get the code only if you then pay the fee."
    ),
    Pricing.GUARANTEED: (
        "If your checks pass, you pay {price} in all and get the code; if the run fails you pay nothing, "
        "and if you stop it only its model calls (at most {cover}), but you get the code only if you then buy it."
    ),
}


class PriceChanged(Conflict):
    code = "price_changed"


@dataclass(frozen=True)
class Price:
    pricing: Pricing = Pricing.FREE
    price_micros: int = 0
    cover_micros: int = 0  # of a guarantee: the most that the work may cost, and so the most that the stake may lose

    @classmethod
    def of(cls, listing: Listing) -> "Price":
        return cls(Pricing(listing.pricing), listing.price_micros, listing.cover_micros)

    @classmethod
    def from_tag(cls, tag: str) -> "Price":
        """No tag is no price: it comes from a page or an install that showed none."""
        if not tag:
            return cls()
        if not (found := _TAG.fullmatch(tag)):
            raise Refusal("The form's price could not be read. Look at the price, and send it again.")
        return cls(Pricing(found[1]), int(found[2]), int(found[3]))

    @property
    def tag(self) -> str:
        """For a form to carry, or an install to keep."""
        return "" if self.is_free else f"{self.pricing}:{self.price_micros}:{self.cover_micros}"

    @property
    def is_free(self) -> bool:
        return self.pricing == Pricing.FREE

    @property
    def is_guaranteed(self) -> bool:
        return self.pricing == Pricing.GUARANTEED

    @property
    def needs_checks(self) -> bool:
        return self.pricing.is_for_results

    @property
    def label(self) -> str:
        return self._filled(_LABELS)

    @property
    def owed(self) -> str:
        """What a buyer owes in each outcome, in one sentence."""
        return self._filled(_OWED)

    def with_work(self, work_micros: int) -> int:
        """What a run that succeeds costs its buyer. `catalog.browsing` has the same in SQL."""
        return self.price_micros if self.is_guaranteed else self.price_micros + work_micros

    def changed(self) -> PriceChanged:
        """For someone who agreed to another price than this."""
        return PriceChanged(f"The price has changed, and nothing was charged. It is now {self.label}. {self.owed}")

    def _filled(self, wordings: dict[Pricing, str]) -> str:
        return wordings[self.pricing].format(price=format_usd(self.price_micros), cover=format_usd(self.cover_micros))
