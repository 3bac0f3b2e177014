from typing import Any

from django import forms

from marketplace.accounts.models import Scope
from marketplace.web.service_forms import Dollars, ServiceForm

_LIFETIMES = [("7", "In 7 days"), ("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year"), ("", "Never")]


class TokenForm(ServiceForm):
    name = forms.Field(help_text="What will use it, such as “nightly build”.", required=False)  # the service judges it
    scopes = forms.MultipleChoiceField(
        label="It may",
        choices=[(scope.value, f"{scope.label} ({scope.value})") for scope in Scope],
        initial=[Scope.READ, Scope.RUN],
        required=False,
    )
    limit = Dollars(
        label="Spending limit",
        help_text="On all that it ever spends. Leave it empty for none.",
        required=False,
        if_empty=None,
    )
    days = forms.TypedChoiceField(
        label="Expires", choices=_LIFETIMES, initial="90", coerce=int, empty_value=None, required=False
    )

    def arguments(self) -> dict[str, Any]:
        """A request that knows nothing of scopes gets them all, while a form with no box ticked is refused."""
        is_chosen = "has_scopes" in self.data or self.cleaned_data["scopes"]
        return super().arguments() | {"name": self.cleaned_data["name"] or ""} | ({} if is_chosen else {"scopes": None})
