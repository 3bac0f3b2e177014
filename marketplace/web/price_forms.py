"""A creator's price and stake, as they type them."""

import uuid
from typing import Any

from django import forms

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd
from marketplace.catalog.models import Listing, Pricing
from marketplace.earnings.splits import MAX_ROYALTIES_BPS
from marketplace.pricing import services
from marketplace.pricing.prices import Price
from marketplace.refusals import Refusal
from marketplace.web.forms import as_typed

_ROYALTY = f"A royalty is a percentage between 0 and {MAX_ROYALTIES_BPS // 100}, with at most two decimals."


class _Percent(forms.DecimalField):
    default_error_messages = dict.fromkeys(("invalid", "min_value", "max_value", "max_decimal_places"), _ROYALTY)

    def to_python(self, value: Any) -> Any:
        return super().to_python(str(value or "").strip().removesuffix("%").strip())


class _MoneyForm(forms.Form):
    def micros(self, name: str) -> int:
        try:
            if not (typed := self.cleaned_data.get(name)):
                raise BadInput("Give an amount in dollars, such as 0.50.")
            return parse_usd(typed)
        except BadInput as error:
            self.add_error(name, str(error))
            return 0

    def show(self, refusal: Refusal) -> None:
        field = (refusal.field or "").removesuffix("_micros").removesuffix("_bps")
        self.add_error(field if field in self.fields else None, str(refusal))


class PriceForm(_MoneyForm):
    """An amount that the chosen pricing has no use for is hidden, and so ignored."""

    pricing = forms.ChoiceField(choices=Pricing.choices, error_messages={"required": "Choose how buyers pay."})
    price = forms.CharField(required=False)
    cover = forms.CharField(required=False)
    royalty = _Percent(required=False, min_value=0, max_value=MAX_ROYALTIES_BPS // 100, decimal_places=2)

    def clean(self) -> dict[str, Any]:
        pricing = Pricing(self.cleaned_data.get("pricing", Pricing.FREE))
        price = Price(
            pricing,
            0 if pricing is Pricing.FREE else self.micros("price"),
            self.micros("cover") if pricing is Pricing.GUARANTEED else 0,
        )
        try:
            if not self.errors:
                services.require_sound(price)
        except Refusal as refusal:
            self.show(refusal)
        return {"price": price, "royalty_bps": int((self.cleaned_data.get("royalty") or 0) * 100)}


class StakeForm(_MoneyForm):
    amount = forms.CharField(required=False)
    nonce = forms.CharField(initial=lambda: uuid.uuid4().hex, widget=forms.HiddenInput, required=False)

    def clean(self) -> dict[str, Any]:
        """A double click moves the money once; going back and changing the amount moves it again."""
        micros = self.micros("amount")
        return {"amount_micros": micros, "key": f"{self.cleaned_data.get('nonce') or uuid.uuid4().hex}:{micros}"}


def set_in(listing: Listing) -> dict[str, str]:
    """What a PriceForm starts with."""
    return {
        "pricing": listing.pricing,
        "price": as_typed(listing.price_micros) if listing.price_micros else "",
        "cover": as_typed(listing.cover_micros) if listing.cover_micros else "",
        "royalty": f"{listing.royalty_asked_bps / 100:g}",
    }
