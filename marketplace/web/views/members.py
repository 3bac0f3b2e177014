"""The people in an organisation, and those invited to it."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.core.money import parse_usd
from marketplace.organisations import invitations, queries, services
from marketplace.organisations.models import Membership
from marketplace.refusals import Refusal, about
from marketplace.runs import shared_wallets
from marketplace.web import mailing
from marketplace.web.context import signed_in
from marketplace.web.forms import as_typed

MEMBERS_PER_PAGE = 25


def my_membership(request: HttpRequest, organisation_id: UUID) -> Membership:
    return get_object_or_404(queries.memberships_of(signed_in(request)), organisation=organisation_id)


def my_ownership(request: HttpRequest, organisation_id: UUID) -> Membership:
    mine = queries.memberships_of(signed_in(request))
    return get_object_or_404(mine, organisation=organisation_id, role=Membership.Role.OWNER)


@require_safe
@login_required
def members(request: HttpRequest, organisation_id: UUID) -> HttpResponse:
    return _members(request, my_membership(request, organisation_id))


@require_POST
@login_required
def invite(request: HttpRequest, organisation_id: UUID) -> HttpResponse:
    me = my_ownership(request, organisation_id)
    try:
        invitation = invitations.invite(
            by=me.user,
            organisation=me.organisation,
            address=request.POST.get("email", ""),
            role=request.POST.get("role", Membership.Role.MEMBER),
            monthly_limit_micros=_typed_limit(request),
        )
    except Refusal as refusal:
        return _members(request, me, refusal)
    is_sent = invitations.announce(invitation=invitation, link=mailing.link(request, reverse("organisations")))
    messages.success(request, f"Invited {invitation.address}. They can accept on their Organisations page.")
    mailing.tell(request, "A message about it", to=invitation.address, is_sent=is_sent)
    return redirect("members", organisation_id)


@require_POST
@login_required
def withdraw(request: HttpRequest, organisation_id: UUID, invitation_id: UUID) -> HttpResponse:
    me = my_ownership(request, organisation_id)
    invitation = get_object_or_404(queries.invitations_from(me.organisation), pk=invitation_id)
    try:
        invitations.withdraw(by=me.user, invitation=invitation)
    except Refusal as refusal:
        return _members(request, me, refusal)
    messages.success(request, f"The invitation to {invitation.address} is withdrawn.")
    return redirect("members", organisation_id)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def member(request: HttpRequest, organisation_id: UUID, membership_id: int) -> HttpResponse:
    me, refusal = my_ownership(request, organisation_id), None
    them = get_object_or_404(queries.members_of(me.organisation), pk=membership_id)
    if request.method == "POST":
        try:
            role, limit = request.POST.get("role", ""), _typed_limit(request)
            services.set_terms(by=me.user, membership=them, role=role, monthly_limit_micros=limit)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, f"Saved the role and limit of {them.user.email}.")
            return redirect("members", organisation_id)
    limit = them.monthly_limit_micros
    context = {"me": me, "them": them, "limit": "" if limit is None else as_typed(limit), "refusal": refusal}
    return render(request, "organisations/member.html", context, status=refusal.http_status if refusal else 200)


@require_POST
@login_required
def remove(request: HttpRequest, organisation_id: UUID, membership_id: int) -> HttpResponse:
    me = my_ownership(request, organisation_id)
    return _end(request, me, get_object_or_404(queries.members_of(me.organisation), pk=membership_id))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def leave(request: HttpRequest, organisation_id: UUID) -> HttpResponse:
    me = my_membership(request, organisation_id)
    if request.method == "POST":
        return _end(request, me, me)
    return render(request, "organisations/leave.html", {"me": me, "is_only_owner": queries.is_only_owner(me)})


def _end(request: HttpRequest, me: Membership, them: Membership) -> HttpResponse:
    try:
        shared_wallets.remove_member(by=me.user, membership=them)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        if them == me:
            messages.success(request, f"You have left {me.organisation}.")
            return redirect("organisations")
        messages.success(request, f"Removed {them.user.email}.")
    return redirect("members", me.organisation_id)


def _members(request: HttpRequest, me: Membership, refusal: Refusal | None = None) -> HttpResponse:
    page = Paginator(queries.members_of(me.organisation), MEMBERS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "me": me,
        "page": page,
        "rows": [(each, shared_wallets.allowance(each) if me.is_owner or each == me else None) for each in page],
        "invitations": queries.invitations_from(me.organisation) if me.is_owner else [],
        "refusal": refusal,
    }
    return render(request, "organisations/members.html", context, status=refusal.http_status if refusal else 200)


def _typed_limit(request: HttpRequest) -> int | None:
    with about("limit"):
        return parse_usd(text) if (text := request.POST.get("limit", "").strip()) else None


_OF = "organisations/<uuid:organisation_id>"
routes = [
    path(f"{_OF}/members", members, name="members"),
    path(f"{_OF}/members/<int:membership_id>", member, name="member"),
    path(f"{_OF}/members/<int:membership_id>/remove", remove, name="remove-member"),
    path(f"{_OF}/invitations", invite, name="invite-member"),
    path(f"{_OF}/invitations/<uuid:invitation_id>/withdraw", withdraw, name="withdraw-invitation"),
    path(f"{_OF}/leave", leave, name="leave-organisation"),
]
