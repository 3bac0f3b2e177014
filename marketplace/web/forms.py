import hashlib
import json
import uuid
from typing import Any, Self

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import format_usd, parse_usd
from agents_runtime.core.tools import Grants
from agents_runtime.engine.order import Order
from agents_runtime.engine.terms import Terms
from agents_runtime.steps.question import AskBuyer
from agents_runtime.steps.roles import display_name
from agents_runtime.steps.scope import BUYER
from agents_runtime.steps.skills import SKILLS
from agents_runtime.template import Team
from agents_runtime.verify.acceptance import Acceptance
from marketplace.accounts.models import User
from marketplace.pricing.prices import Price
from marketplace.refusals import Refusal, ShortWallet
from marketplace.runs import drafts, equipping, waiting
from marketplace.runs.deals import Quote
from marketplace.runs.models import Upload
from marketplace.web import access_fields, check_fields
from marketplace.web.input_fields import InputFields

DEFAULT_CAP = "0.50"


class CapForm(forms.Form):
    cap = forms.CharField(initial=DEFAULT_CAP, error_messages={"required": "Set a cap, such as 0.50."})
    nonce = forms.CharField(initial=lambda: uuid.uuid4().hex, widget=forms.HiddenInput, required=False)
    price = forms.CharField(required=False)  # the tag of the one that was shown

    quote = Quote(Price())
    short_party_id: int | None = None

    def at(self, quote: Quote) -> Self:
        """Call it before the form is drawn. The cap that it suggests leaves the usual amount for the work."""
        self.quote = quote
        self.fields["cap"].initial = as_typed(quote.price.with_work(parse_usd(DEFAULT_CAP)))
        return self

    @property
    def within(self) -> str:
        """What its fields' names and ids begin with, so that a page can hold two."""
        return self.add_prefix("")

    @property
    def least_cap(self) -> str:
        return as_typed(self.quote.price.price_micros)

    def clean_price(self) -> Price:
        try:
            return Price.from_tag(self.cleaned_data["price"])
        except Refusal as refusal:
            self.show(refusal)
            return Price()

    def clean_cap(self) -> int:
        try:
            return parse_usd(self.cleaned_data["cap"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error

    def request(self, **more: object) -> dict[str, Any]:
        """The arguments of a launch. A double click is one run; going back and changing something is another."""
        given = self.cleaned_data | more
        nonce = given.pop("nonce")
        key = hashlib.sha256(json.dumps([nonce, given], default=_identity).encode()).hexdigest() if nonce else ""
        return {"cap_micros": given.pop("cap"), "idempotency_key": key, **given}

    def show(self, refusal: Refusal) -> None:
        if isinstance(refusal, ShortWallet):
            self.short_party_id = refusal.party_id
        field = {"cap_micros": "cap", "grants": "access"}.get(refusal.field or "", refusal.field)
        self.add_error(field if field in self.fields else None, str(refusal))


def _identity(value: object) -> str:
    return str(value.pk) if isinstance(value, Upload) else repr(value)  # two zips can have one name


class ForkForm(CapForm):
    step = forms.CharField(required=False)  # here and below, the service words the refusal
    correction = forms.CharField(required=False)


class TeamForm(CapForm):
    """What a launch and an install both set: a cap, grants and inputs."""

    access = forms.Field(required=False)  # holds only errors: its own fields come and go
    given = forms.Field(required=False)  # the inputs, which show their own errors

    inputs: InputFields

    def __init__(self, team: Team, data: QueryDict | None, user: User | None = None, **keywords: Any) -> None:
        super().__init__(data, **keywords)
        self.team = team
        self._user = user
        self.tools = list(access_fields.tools(team, equipping.on_offer(team)))
        self.grants: Grants = (
            self.initial.get("grants", Grants()) if data is None else access_fields.posted_grants(data, self.within)
        )
        self.typed_hosts = access_fields.typed_hosts(team, self.grants)

    @property
    def inside_tools(self) -> list[str]:
        return [tool.name for tool in self.tools if not (tool.is_outside or tool.missing or tool.name == SKILLS)]

    @property
    def outside_tools(self) -> list[access_fields.ToolField]:
        return [tool for tool in self.tools if tool.is_outside or tool.missing]

    @property
    def needs_grants(self) -> bool:
        return any(tool.is_needed for tool in self.outside_tools)

    @property
    def has_paid_tools(self) -> bool:
        return any(tool.price_micros for tool in self.tools)

    def clean_given(self) -> dict[str, str]:
        if not self.inputs.clean(files=self.files, user=self._user):
            raise forms.ValidationError("Correct the inputs that are marked.")
        return self.inputs.values

    def clean_access(self) -> Grants:
        try:
            self.team.require(self.grants, equipping.on_offer(self.team))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error
        return self.grants


class GoalForm(forms.Form):
    """A goal, and the checks that it is judged by."""

    goal = forms.CharField(required=False)
    checks = forms.Field(required=False)  # holds only errors: the checks' own fields come and go

    draft_cap_micros = drafts.CAP_MICROS

    def __init__(self, data: QueryDict | None = None, **keywords: Any) -> None:
        super().__init__(data, **keywords)
        typed = self.initial.get("typed", []) if data is None else list(check_fields.posted(data))
        self.typed = typed or [check_fields.Typed("row")]

    @property
    def pending_draft(self) -> uuid.UUID | None:
        """One that was still under way when the form was sent."""
        try:
            return uuid.UUID(self.data.get("draft", ""))
        except ValueError:
            return None

    @property
    def has_checks(self) -> bool:
        return bool(self.pending_draft) or not all(each.is_blank for each in self.typed)

    def clean_checks(self) -> object:
        return cleaned_checks(self.typed)


class OrderForm(TeamForm, GoalForm):
    """A goal, a cap and the terms: for a launch, or for a change."""

    attended = forms.BooleanField(required=False)
    alters_tests = forms.BooleanField(required=False)
    people = forms.Field(required=False)  # holds only errors

    longest_wait_h = waiting.LONGEST_WAIT_H

    def __init__(
        self,
        team: Team,
        data: QueryDict | None = None,
        *,
        initial: dict[str, Any] | None = None,
        files: "MultiValueDict[str, UploadedFile[bytes]] | None" = None,
        user: User | None = None,
    ) -> None:
        """File inputs need `files` and `user`, whose uploads they become."""
        super().__init__(team, data, user, files=files, initial=initial)
        self.offered_seats = [display_name(name, role) for name, role in team.roles.items() if role.person]
        self.may_ask = bool(self.offered_seats) or any(isinstance(step, AskBuyer) for step in team.walk())
        self.seats = list(access_fields.seats(team, data, self.initial.get("people", {})))
        self.inputs = InputFields(
            team, data, initial=self.initial.get("inputs"), initial_files=self.initial.get("files")
        )

    @property
    def has_people(self) -> bool:
        return any(seat.player for seat in self.seats)

    def clean_people(self) -> dict[str, str]:
        for seat in self.seats:
            if seat.player == access_fields.INVITED and not seat.address:
                raise forms.ValidationError(f"Give the e-mail address of whoever is to play {seat.title}.")
        return {seat.role: BUYER if seat.player == BUYER else seat.address for seat in self.seats if seat.player}

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors:
            given["terms"] = Terms(
                inputs=given.pop("given"),
                files=self.inputs.files,
                checks=given.pop("checks"),
                attended=given.pop("attended"),
                people=given.pop("people"),
                grants=given.pop("access"),
                keep_old_tests=not given.pop("alters_tests"),
            )
        return given


def cleaned_checks(typed: list[check_fields.Typed]) -> Acceptance:
    if any(each.error for each in typed):
        raise forms.ValidationError("Correct or remove the checks that are marked.")
    try:
        return check_fields.acceptance(typed)
    except BadInput as error:
        raise forms.ValidationError(str(error)) from error


def as_typed(micros: int) -> str:
    return format_usd(micros).removeprefix("$").replace(",", "")


def filled_from(order: Order, cap_micros: int | None = None) -> dict[str, Any]:
    """What an OrderForm starts with, to send this order again. A run's cap, unlike its order's, includes the fee."""
    return {
        "goal": order.goal,
        "cap": as_typed(cap_micros or order.cap_micros),
        "attended": order.terms.attended,
        "alters_tests": not order.terms.keep_old_tests,
        "inputs": order.inputs,
        "files": order.terms.files,
        "grants": order.terms.grants,
        "people": order.terms.people,
        "typed": check_fields.of_checks(order.acceptance),
    }
