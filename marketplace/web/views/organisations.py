"""A person's organisations, and the wallet and teams of each. Its people are in `members`."""

import uuid
from contextlib import suppress
from typing import Any

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.core.money import format_usd, parse_usd
from marketplace.accounts import standing
from marketplace.catalog.queries import visible_to
from marketplace.ledger import queries as ledger
from marketplace.ledger.services import wallet_of
from marketplace.organisations import invitations, queries, services
from marketplace.organisations.models import Membership
from marketplace.personal_data import closing
from marketplace.refusals import Refusal, about
from marketplace.runs import shared_wallets
from marketplace.web.context import signed_in
from marketplace.web.views import members
from marketplace.web.views.members import my_membership, my_ownership

PER_PAGE = 20


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def organisations(request: HttpRequest) -> HttpResponse:
    user, refusal = signed_in(request), None
    if request.method == "POST":
        try:
            return redirect("organisation", services.create(user=user, name=request.POST.get("name", "")).pk)
        except Refusal as refused:
            refusal = refused
    context = {
        "memberships": queries.memberships_of(user),
        "page": Paginator(queries.invitations_to(user), PER_PAGE).get_page(request.GET.get("page")),
        "is_verified": standing.is_verified(user),
        "refusal": refusal,
    }
    return render(request, "organisations/list.html", context, status=refusal.http_status if refusal else 200)


@require_POST
@login_required
def accept(request: HttpRequest, invitation_id: uuid.UUID) -> HttpResponse:
    user = signed_in(request)
    invitation = get_object_or_404(queries.invitations_to(user), pk=invitation_id)
    try:
        invitations.accept(user=user, invitation=invitation)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("organisations")
    messages.success(request, f"You have joined {invitation.organisation}.")
    return redirect("organisation", invitation.organisation_id)


@require_POST
@login_required
def decline(request: HttpRequest, invitation_id: uuid.UUID) -> HttpResponse:
    user = signed_in(request)
    invitations.decline(user=user, invitation=get_object_or_404(queries.invitations_to(user), pk=invitation_id))
    messages.success(request, "You have declined. The organisation is not told.")
    return redirect("organisations")


@require_safe
@login_required
def organisation(request: HttpRequest, organisation_id: uuid.UUID) -> HttpResponse:
    return _overview(request, my_membership(request, organisation_id))


@require_POST
@login_required
def contribute(request: HttpRequest, organisation_id: uuid.UUID) -> HttpResponse:
    me, nonce = my_ownership(request, organisation_id), uuid.uuid4()
    with suppress(ValueError):
        nonce = uuid.UUID(request.POST.get("nonce", ""))
    try:
        with about("amount"):
            micros = parse_usd(request.POST.get("amount", ""))
        shared_wallets.contribute(by=me.user, organisation=me.organisation, amount_micros=micros, nonce=nonce)
    except Refusal as refusal:
        return _overview(request, me, refusal)
    messages.success(request, f"Moved {format_usd(micros)} of your demo credit to {me.organisation}.")
    return redirect("organisation", organisation_id)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def close(request: HttpRequest, organisation_id: uuid.UUID) -> HttpResponse:
    return _close(request, my_ownership(request, organisation_id))  # type: ignore[no-any-return]


@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def _close(request: HttpRequest, me: Membership) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            if request.POST.get("name", "").split() != me.organisation.name.split():
                raise Refusal("That is not the organisation's name, so nothing was closed.", field="name")
            closing.close(by=me.user, organisation=me.organisation)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, f"{me.organisation} is closed.")
            return redirect("organisations")
    context = {"me": me, "obstacles": closing.obstacles(me.organisation), "refusal": refusal}
    return render(request, "organisations/close.html", context, status=refusal.http_status if refusal else 200)


def _overview(request: HttpRequest, me: Membership, refusal: Refusal | None = None) -> HttpResponse:
    teams = visible_to(me.user).filter(organisation=me.organisation)
    context: dict[str, Any] = {
        "me": me,
        "shared_balance": ledger.balance(wallet_of(me.organisation.party)),
        "allowance": shared_wallets.allowance(me),
        "page": Paginator(teams, PER_PAGE).get_page(request.GET.get("page")),
        "install_count": me.organisation.party.installs.count(),
        "nonce": uuid.uuid4(),
        "refusal": refusal,
    }
    return render(request, "organisations/overview.html", context, status=refusal.http_status if refusal else 200)


routes = [
    path("organisations", organisations, name="organisations"),
    path("organisations/invitations/<uuid:invitation_id>/accept", accept, name="join-organisation"),
    path("organisations/invitations/<uuid:invitation_id>/decline", decline, name="decline-organisation"),
    path("organisations/<uuid:organisation_id>", organisation, name="organisation"),
    path("organisations/<uuid:organisation_id>/credit", contribute, name="organisation-credit"),
    path("organisations/<uuid:organisation_id>/close", close, name="close-organisation"),
    *members.routes,
]
