"""Whose wallet a page is about: the reader's own, or that of an organisation they own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from marketplace.accounts.models import User
from marketplace.ledger.models import Wallet
from marketplace.ledger.services import wallet_of
from marketplace.organisations import queries
from marketplace.organisations.models import Membership, Organisation
from marketplace.web.context import signed_in
from marketplace.web.viewing import View


@dataclass(frozen=True)
class Purse:
    user: User
    wallet: Wallet
    ownership: Membership | None = None

    @property
    def organisation(self) -> Organisation | None:
        return self.ownership.organisation if self.ownership else None

    @property
    def context(self) -> dict[str, Any]:
        frame = "organisations/base.html" if self.ownership else "wallet/base.html"
        return {"purse": self, "wallet": self.wallet, "me": self.ownership, "frame": frame}

    def url(self, name: str, *arguments: object) -> str:
        if self.ownership:
            return reverse(f"organisation-{name}", args=[self.ownership.organisation_id, *arguments])
        return reverse(name, args=arguments)


def of_a_wallet(view: Callable[..., HttpResponse]) -> View:
    """The view is given a Purse in place of the route's `organisation_id`, if it has one."""

    @login_required
    @wraps(view)
    def admit(request: HttpRequest, organisation_id: UUID | None = None, **rest: Any) -> HttpResponse:
        user = signed_in(request)
        if organisation_id is None:
            return view(request, Purse(user, wallet_of(user.party)), **rest)
        me = get_object_or_404(queries.memberships_of(user), organisation=organisation_id, role=Membership.Role.OWNER)
        return view(request, Purse(user, wallet_of(me.organisation.party), me), **rest)

    return admit
