"""Adding a suite, and starting or resuming a batch. The services word most refusals."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.evals import reading
from agents_runtime.evals.suite import MAX_CASES, Suite
from marketplace.measurements import queries, suites
from marketplace.measurements.models import StoredSuite
from marketplace.web.service_forms import Dollars, ServiceForm


class SuiteForm(ServiceForm):
    file = forms.FileField(
        label="Suite file",
        help_text=f"YAML, or HumanEval or sanitized MBPP as published. Up to {reading.MAX_BYTES // MIB} MiB.",
    )
    every = forms.IntegerField(
        label="Take every Nth case",
        help_text="1 takes them all. 4 takes the first, the fifth, and so on.",
        initial=1,
        required=False,
        min_value=1,
        max_value=MAX_CASES,
    )

    @classmethod
    def of(cls, request: HttpRequest) -> "SuiteForm":
        return cls(request.POST, request.FILES) if request.method == "POST" else cls()

    def clean_file(self) -> Suite:
        file = self.cleaned_data["file"]
        try:
            return reading.parse_suite(file.read(reading.MAX_BYTES + 1), source=printable(file.name))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error

    def suite(self) -> Suite:
        return suites.thinned(self.cleaned_data["file"], self.cleaned_data["every"] or 1)


class _SuiteChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: StoredSuite) -> str:
        whose = f", yours of {obj.created_at:%-d %b %Y}" if obj.is_creators_own else ""
        return f"{obj.title} ({obj.case_count:,} {'case' if obj.case_count == 1 else 'cases'}{whose})"


class Conditions(ServiceForm):
    suite = _SuiteChoice(None, empty_label=None, to_field_name="slug")
    model = forms.ChoiceField(required=False, help_text="Scores are compared only on one model.")

    def __init__(self, offered: QuerySet[StoredSuite], data: QueryDict | None = None, **keywords: Any) -> None:
        super().__init__(data, **keywords)
        fields: Any = self.fields
        fields["suite"].queryset = offered
        fields["model"].choices = [(label, label) for label in queries.models_on_offer()]


class MeasureForm(Conditions):
    cap = Dollars(help_text="The most that the whole batch can cost. If it runs out, you can raise it and go on.")


class ResumeForm(ServiceForm):
    cap = Dollars(help_text="For the whole batch, with what it has spent so far.")
