"""A trigger's settings. The service words most refusals."""

from typing import Any

import yaml
from django import forms
from django.http import QueryDict

from agents_runtime.core.errors import BadInput
from agents_runtime.engine.checks import parse_checks
from agents_runtime.verify.acceptance import Acceptance
from marketplace.installs.models import Install
from marketplace.triggers.models import Trigger
from marketplace.web.forms import as_typed
from marketplace.web.service_forms import Dollars, ServiceForm

RUNS_A_MONTH = 30  # that the suggested monthly cap covers


class _Pairs(forms.CharField):
    """Lines of `name = value`."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": 2, "spellcheck": "false"}), required=False, **keywords)

    def clean(self, value: Any) -> dict[str, str]:
        lines = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        if not all(name.strip() and equals for name, equals, _ in lines):
            raise forms.ValidationError("Write each on a line of its own, as name = value.")
        return {name.strip(): value.strip().replace("\\n", "\n") for name, _, value in lines}


class TriggerForm(ServiceForm):
    name = forms.CharField(help_text="For you, such as “Monday report”.")
    schedule = forms.CharField(
        help_text="As in cron: minute, hour, day, month and weekday. 0 9 * * MON is nine o'clock each Monday."
    )
    time_zone = forms.CharField(
        help_text="For its schedule, and for where a month begins.",
        widget=forms.TextInput({"list": "zones", "data-own-zone": ""}),
    )
    goal = forms.CharField(widget=forms.Textarea({"rows": 3}), required=False)
    mapping = _Pairs(
        label="Take from the body",
        help_text="Lines such as goal = issue.title. With none, a field named goal, or like an input, is used.",
    )
    inputs = _Pairs(help_text="Lines of name = value. Any other input is as you have saved it for this team.")
    checks = forms.CharField(
        label="Hidden checks",
        help_text="Optional. In YAML, such as rows: [{run: python main.py 2, expect: '4'}].",
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        required=False,
    )
    cap = Dollars(label="Cap for each run")
    monthly_cap = Dollars(label="Cap for each month", help_text="A run that could pass it is skipped.")

    def __init__(
        self, install: Install, data: QueryDict | None, *, is_scheduled: bool, of: Trigger | None = None
    ) -> None:
        suggested = {"cap": as_typed(install.cap_micros), "monthly_cap": as_typed(RUNS_A_MONTH * install.cap_micros)}
        super().__init__(data, initial=_saved_in(of) if of else suggested)
        del self.fields["mapping" if is_scheduled else "schedule"]
        if not install.version.team.inputs:
            del self.fields["inputs"]
        if not is_scheduled:
            self.fields["goal"].help_text = "Leave it empty if each delivery brings one."

    def clean_checks(self) -> Acceptance | None:
        try:
            text = self.cleaned_data["checks"]
            return parse_checks(text, source="checks") if text else None
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error


def _saved_in(trigger: Trigger) -> dict[str, str]:
    return {
        **{name: getattr(trigger, name) for name in ("name", "schedule", "time_zone", "goal")},
        "mapping": _as_lines(trigger.mapping),
        "inputs": _as_lines(trigger.inputs),
        "checks": yaml.safe_dump(trigger.checks, allow_unicode=True) if trigger.checks else "",
        "cap": as_typed(trigger.cap_micros),
        "monthly_cap": as_typed(trigger.monthly_cap_micros),
    }


def _as_lines(pairs: dict[str, str]) -> str:
    return "\n".join(f"{name} = {value}".replace("\n", "\\n") for name, value in pairs.items())
