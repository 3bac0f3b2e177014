from typing import Any

from django.http import QueryDict

from agents_runtime.template import Team
from marketplace.installs.models import Install
from marketplace.web.forms import TeamForm, as_typed
from marketplace.web.input_fields import InputFields


class InstallForm(TeamForm):
    def __init__(self, team: Team, data: QueryDict | None = None, *, initial: dict[str, Any] | None = None) -> None:
        super().__init__(team, data, initial=initial)
        self.inputs = InputFields(team, data, initial=self.initial.get("inputs"), is_preset=True)

    def saved(self) -> dict[str, Any]:
        """The arguments of `installs.services`."""
        given = self.cleaned_data
        return {
            "grants": self.grants,
            "inputs": self.inputs.values,
            "cap_micros": given["cap"],
            "price": given["price"],
        }


def saved_in(install: Install) -> dict[str, Any]:
    """What an InstallForm or an OrderForm starts with."""
    return {"cap": as_typed(install.cap_micros), "grants": install.grants, "inputs": install.inputs}
