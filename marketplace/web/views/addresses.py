"""Confirming one's e-mail address, and changing it. Two of these pages take the place of allauth's."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from allauth.account.models import EmailAddress
from allauth.account.views import ConfirmEmailView
from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, re_path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from marketplace.accounts import addresses, standing, typed
from marketplace.refusals import Refusal
from marketplace.web import mailing
from marketplace.web.context import signed_in

_TOO_MANY = "Too many links have been asked for. Use one that was sent, or wait and ask again."


class Confirmation(ConfirmEmailView):  # type: ignore[misc]
    """Only for the account's own session. Else the address's owner could be led to vouch for a squatter's account."""

    def get_object(self, queryset: Any = None) -> Any:
        confirmation = super().get_object()
        if confirmation.email_address.user_id != self.request.user.pk:
            raise Http404
        return confirmation

    def post(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().post(*args, **kwargs)
        except Http404:  # as when the form is sent twice
            return self.get(*args, **kwargs)


@require_POST
@login_required
def send_again(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if standing.is_verified(user):
        messages.info(request, "Your address is already confirmed.")
    elif _may_mail(request, user.email):
        EmailAddress.objects.add_email(request, user, user.email).send_confirmation(request)
    else:
        messages.error(request, _TOO_MANY)
    return redirect("account")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def ask_to_change(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "account/address.html")
    try:
        address = typed.address(request.POST.get("email", ""))
        key = addresses.key_to_change(user=signed_in(request), to=address)
        if not _may_mail(request, address):
            raise Refusal(_TOO_MANY)
    except Refusal as refusal:
        return render(request, "account/address.html", {"refusal": refusal}, status=refusal.http_status)
    link = mailing.link(request, reverse("change-address", args=[key]))
    get_adapter(request).send_mail("account/email/new_address", address, {"link": link})
    return redirect("account")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def change(request: HttpRequest, key: str) -> HttpResponse:
    user = signed_in(request)
    old, was_verified = user.email, standing.is_verified(user)
    try:
        if request.method != "POST":
            return render(request, "account/new_address.html", {"address": addresses.address_in(user=user, key=key)})
        addresses.change(user=user, key=key)
    except Refusal as refusal:
        return render(request, "account/new_address.html", {"refusal": refusal}, status=refusal.http_status)
    if was_verified:
        told = {"from_email": old, "to_email": user.email}
        get_adapter(request).send_notification_mail("account/email/email_changed", user, told, email=old)
    messages.success(request, f"Your address is now {user.email}.")
    return redirect("account")


def _may_mail(request: HttpRequest, address: str) -> bool:
    is_allowed = ratelimit.consume(request, action="manage_email")
    return bool(is_allowed and ratelimit.consume(request, action="confirm_email", key=address.lower()))


routes = [
    path("account/confirmation", send_again, name="send-confirmation"),
    path("account/address/<str:key>", change, name="change-address"),
    path("accounts/email/", ask_to_change, name="account_email"),
    re_path(
        r"^accounts/confirm-email/(?P<key>[-:\w]+)/$",
        login_required(Confirmation.as_view()),
        name="account_confirm_email",
    ),
]
