import hashlib
import json
import uuid
from typing import Any

from django import forms

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import parse_usd
from marketplace.refusals import Refusal

DEFAULT_CAP = "0.50"


class CapForm(forms.Form):
    cap = forms.CharField(initial=DEFAULT_CAP, error_messages={"required": "Set a cap, such as 0.50."})
    nonce = forms.CharField(initial=lambda: uuid.uuid4().hex, widget=forms.HiddenInput, required=False)

    def clean_cap(self) -> int:
        try:
            return parse_usd(self.cleaned_data["cap"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error

    def request(self) -> dict[str, Any]:
        """The arguments of a launch. A double click is one run; going back and changing something is another."""
        given = dict(self.cleaned_data)
        key = hashlib.sha256(json.dumps(self.cleaned_data).encode()).hexdigest() if given.pop("nonce") else ""
        return {"cap_micros": given.pop("cap"), "idempotency_key": key, **given}

    def show(self, refusal: Refusal) -> None:
        field = {"cap_micros": "cap"}.get(refusal.field or "", refusal.field)
        self.add_error(field if field in self.fields else None, str(refusal))


class LaunchForm(CapForm):
    goal = forms.CharField(required=False)  # the service words the refusal
