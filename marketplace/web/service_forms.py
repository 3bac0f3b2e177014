"""Forms that hand their fields to a service, and show its refusal. `parts/field.html` draws a field."""

from typing import Any

from django import forms

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd
from marketplace.refusals import Refusal


class Dollars(forms.CharField):
    """Cleans to micros. Left empty, an optional one is `if_empty`."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "autocomplete": "off"})
    is_dollars = True

    def __init__(self, *, if_empty: int | None = 0, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.if_empty = if_empty

    def clean(self, value: Any) -> int | None:
        try:
            return parse_usd(typed) if (typed := super().clean(value)) else self.if_empty
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error


class ServiceForm(forms.Form):
    def arguments(self) -> dict[str, Any]:
        """For the service, which has amounts in micros."""
        return {
            f"{name}_micros" if isinstance(self.fields[name], Dollars) else name: value
            for name, value in self.cleaned_data.items()
        }

    def show(self, refusal: Refusal) -> None:
        field = (refusal.field or "").removesuffix("_micros")
        self.add_error(field if field in self.fields else None, str(refusal))
