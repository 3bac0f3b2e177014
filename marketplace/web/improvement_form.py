"""The form that starts an improvement."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict

from agents_runtime.evals.improving import search, splitting
from agents_runtime.evals.improving.record import Record
from agents_runtime.template import Team
from marketplace.improvements import services
from marketplace.measurements import queries as measurements
from marketplace.measurements.models import StoredSuite
from marketplace.refusals import Refusal
from marketplace.studio.models import Draft
from marketplace.web.service_forms import Dollars

MIN_CASES = splitting.MIN_TUNING + splitting.MIN_HELD_OUT
MAX_CASES = 200  # the page links to every run


class ImprovementForm(forms.Form):
    """Unless it `is_order`, it is a preview: fields that are left out have their defaults, and no cap is needed."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    suite: "forms.ModelChoiceField[StoredSuite]" = forms.ModelChoiceField(None, to_field_name="slug", empty_label=None)
    cases = forms.IntegerField(label="Cases to use, at most", min_value=MIN_CASES, max_value=MAX_CASES)
    generations = forms.IntegerField(min_value=1, max_value=search.MAX_GENERATIONS)
    proposals = forms.IntegerField(label="Proposals in each", min_value=1, max_value=search.MAX_PROPOSALS)
    case_cap = Dollars(label="Cap for a case", required=False, if_empty=None, help_text="If empty, the suite's.")
    cap = Dollars(error_messages={"required": "Set a cap for all of it."})

    plan: Record | None = None

    def __init__(self, draft: Draft, team: Team, data: QueryDict, *, is_order: bool) -> None:
        self.team = team
        self.suites = measurements.suites_for(draft.owner).filter(case_count__gte=MIN_CASES)
        defaults = {**asdict(services.Sizes()), "suite": self.suites.values_list("slug", flat=True).first()}
        super().__init__(data if is_order else defaults | data.dict() | {"revision": draft.revision}, label_suffix="")
        self.fields["suite"].queryset = self.suites  # type: ignore[attr-defined]
        self.fields["cap"].required = is_order

    @property
    def least_cap_micros(self) -> int:
        return search.least_cap_micros(self.plan) if self.plan else 0

    @property
    def order(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {
            "revision": given["revision"],
            "suite": given["suite"],
            "sizes": self._sizes,
            "cap_micros": given["cap"],
        }

    @property
    def _sizes(self) -> services.Sizes:
        return services.Sizes(*(self.cleaned_data[name] for name in ("cases", "generations", "proposals", "case_cap")))

    def clean(self) -> None:
        if self.errors.keys() <= {"cap"}:
            try:
                self.plan = services.plan(team=self.team, suite=self.cleaned_data["suite"], sizes=self._sizes)
            except Refusal as refusal:
                self.show(refusal)

    def show(self, refusal: Refusal) -> None:
        reload = " Reload this page to improve its new text." if refusal.field == "revision" else ""
        self.add_error("cap" if refusal.field == "cap_micros" else None, f"{refusal}{reload}")
