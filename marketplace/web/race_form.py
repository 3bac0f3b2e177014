"""One goal and one set of checks, around a form for each team."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from agents_runtime.engine.terms import Terms
from marketplace.catalog.models import Version
from marketplace.races.services import Entrant
from marketplace.refusals import Refusal, ShortWallet
from marketplace.web.forms import GoalForm, TeamForm
from marketplace.web.input_fields import InputFields


class EntrantForm(TeamForm):
    def __init__(self, version: Version, data: QueryDict | None = None, **keywords: Any) -> None:
        super().__init__(version.team, data, **keywords)
        self.version = version
        self.inputs = InputFields(self.team, data, initial=self.initial.get("inputs"), within=self.within)

    def entrant(self) -> Entrant:
        given = self.cleaned_data
        terms = Terms(inputs=given["given"], files=self.inputs.files, grants=given["access"])
        return Entrant(self.version, given["cap"], terms, given["price"])


class RaceForm(GoalForm):
    teams = forms.Field(required=False)  # holds only errors, which the teams' own forms show

    short_party_id: int | None = None

    def __init__(self, entrants: Mapping[str, EntrantForm], data: QueryDict | None = None, **keywords: Any) -> None:
        super().__init__(data, **keywords)
        self.entrants = entrants

    @property
    def nonce(self) -> forms.BoundField:
        return self.entrants["first"]["nonce"]

    @property
    def is_unavailable(self) -> bool:
        return any(each.quote.unavailable for each in self.entrants.values())

    def clean_teams(self) -> None:
        if any(each.errors for each in self.entrants.values()):
            raise forms.ValidationError("Correct the settings that are marked.")

    def request(self, **more: object) -> dict[str, Any]:
        """The arguments of a race. As with a launch, going back and changing anything makes another."""
        shared = {"goal": self.cleaned_data["goal"], "checks": self.cleaned_data["checks"], **more}
        keys = [each.request(files=each.inputs.files, **shared)["idempotency_key"] for each in self.entrants.values()]
        entrants = {side: each.entrant() for side, each in self.entrants.items()}
        return {"idempotency_key": "".join(keys), **entrants, **shared}

    def show(self, refusal: Refusal) -> None:
        side, _, field = (refusal.field or "").partition(".")
        if side in self.entrants:
            self.entrants[side].show(Refusal(str(refusal), field=field))
            self.add_error("teams", str(refusal))
            return
        if isinstance(refusal, ShortWallet):
            self.short_party_id = refusal.party_id
        self.add_error(side if side in self.fields else None, str(refusal))
