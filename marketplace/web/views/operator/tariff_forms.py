"""Reads a model and its price as they are typed. The rules are the services'."""

from typing import Any

from django import forms

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import Price, format_usd, parse_usd
from agents_runtime.providers.settings import DEFAULT_CONTEXT_TOKENS, DEFAULT_OUTPUT_TOKENS
from marketplace.tariffs.models import Tariff
from marketplace.tariffs.services import NewModel, Rates


class _Rate(forms.Field):
    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})

    def to_python(self, value: Any) -> int | None:
        try:
            return parse_usd(value) if value and value.strip() else None
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error


def _key(label: str, help_text: str, *, required: bool) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget)


class Reasoned(forms.Form):
    reason = forms.CharField(label="Reason", help_text="Optional. It goes in the audit log.", required=False)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.fields["reason"] = self.fields.pop("reason")  # last


class TierForm(Reasoned):
    tier = forms.CharField()
    name = forms.CharField(required=False, strip=False)


class KeyForm(Reasoned):
    key = _key("New key", "It is encrypted, and never shown again.", required=True)


class PriceForm(Reasoned):
    _UNPRICED = {"required": "Give a price. Without one, no cap could hold."}

    input_micros = _Rate(label="Input", error_messages=_UNPRICED)
    output_micros = _Rate(label="Output", error_messages=_UNPRICED)
    cache_read_micros = _Rate(label="Cache read", required=False)
    cache_write_micros = _Rate(label="Cache write", required=False)

    @staticmethod
    def typed(price: Price) -> dict[str, str]:
        """A cache rate that equals the input rate is left empty, so that it follows a change to that."""
        rates = {"input": price.input, "output": price.output}
        cached = {"cache_read": price.cache_read, "cache_write": price.cache_write}
        rates |= {name: micros for name, micros in cached.items() if micros != price.input}
        return {f"{name}_micros": format_usd(micros)[1:].replace(",", "") for name, micros in rates.items()}

    @property
    def rate_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in Rates.__dataclass_fields__]

    @property
    def rates(self) -> Rates:
        return Rates(**{name: self.cleaned_data[name] for name in Rates.__dataclass_fields__})


class ModelForm(PriceForm):
    name = forms.CharField(label="Name", help_text="Exactly as the provider's API names it.")
    api = forms.ChoiceField(label="API", choices=Tariff.Api.choices)
    url = forms.CharField(label="Base URL", help_text="Buyers' prompts are sent here.")
    key = _key("Key", "Encrypted, and never shown again. Leave it empty if the server needs none.", required=False)
    context_tokens = forms.IntegerField(label="Context, in tokens", initial=DEFAULT_CONTEXT_TOKENS)
    max_output_tokens = forms.IntegerField(label="Longest reply, in tokens", initial=DEFAULT_OUTPUT_TOKENS)

    @property
    def model(self) -> NewModel:
        given = {name: self.cleaned_data[name] for name in NewModel.__dataclass_fields__ if name != "rates"}
        return NewModel(rates=self.rates, **given)
