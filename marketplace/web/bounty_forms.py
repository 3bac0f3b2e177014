"""Posting a bounty, entering one, and making a rule. The services word most refusals."""

import hashlib
import uuid
from typing import Any

from django import forms
from django.http import QueryDict

from marketplace.accounts.models import User
from marketplace.bounties import queries
from marketplace.bounties.models import CATEGORIES
from marketplace.catalog.models import Listing
from marketplace.web import check_fields
from marketplace.web.forms import DEFAULT_CAP, cleaned_checks
from marketplace.web.service_forms import Dollars, ServiceForm

_CATEGORIES = [(each, each.capitalize()) for each in CATEGORIES]
_LENGTHS = [(1, "1 hour"), (6, "6 hours"), (24, "1 day"), (72, "3 days"), (168, "7 days"), (720, "30 days")]


class _OnceForm(ServiceForm):
    nonce = forms.CharField(initial=lambda: uuid.uuid4().hex, widget=forms.HiddenInput, required=False)

    def arguments(self) -> dict[str, Any]:
        """A double click is one request; going back and changing something is another."""
        given = super().arguments()
        key = hashlib.sha256(ascii(given).encode()).hexdigest()
        return {"idempotency_key": key if given.pop("nonce") else "", **given}


class _TeamForm(ServiceForm):
    listing: "forms.ModelChoiceField[Listing]" = forms.ModelChoiceField(
        None, label="Your team", empty_label=None, to_field_name="slug", help_text="Its latest version runs."
    )
    cap = Dollars(initial=DEFAULT_CAP, help_text="The most that the run can cost you, win or lose.")
    stake = Dollars(required=False, label="Stake (optional)")

    def __init__(self, user: User, data: QueryDict | None = None, **keywords: Any) -> None:
        super().__init__(data, **keywords)
        self.teams = queries.teams_of(user)
        choice: Any = self.fields["listing"]
        choice.queryset, choice.label_from_instance = self.teams, lambda listing: listing.title


class BountyForm(_OnceForm):
    title = forms.CharField(help_text="One line for the board.")
    goal = forms.CharField(
        label="The job",
        widget=forms.Textarea(attrs={"rows": 6}),
        help_text="Anyone can read this. A team is told no more, so say how the program is run and what it prints.",
    )
    category = forms.ChoiceField(choices=_CATEGORIES)
    checks = forms.Field(required=False)  # holds only errors: the checks' own fields come and go
    reward = Dollars()
    hours = forms.TypedChoiceField(label="Open for", choices=_LENGTHS, coerce=int, initial=72)

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        typed = [] if data is None else list(check_fields.posted(data))
        self.typed = typed or [check_fields.Typed("row", {"exact": "on"})]

    def clean_checks(self) -> object:
        return cleaned_checks(self.typed)


class EntryForm(_TeamForm, _OnceForm):
    pass


class RuleForm(_TeamForm):
    words = forms.CharField(
        required=False, help_text="Separated by commas. A job must have one of them. Leave it empty for any job."
    )
    category = forms.ChoiceField(choices=[("", "Any"), *_CATEGORIES], required=False)
    least_reward = Dollars(required=False)
    monthly_budget = Dollars(help_text="The most that this rule spends and stakes in a calendar month, by UTC.")
