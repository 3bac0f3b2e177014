"""When to send e-mail; webhooks, and the log of each."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from allauth.account.decorators import reauthentication_required
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.accounts import standing
from marketplace.notifications import endpoints, sending, telling
from marketplace.notifications.models import Endpoint, MailSettings, Topic
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.service_forms import ServiceForm

DELIVERIES_PER_PAGE = 25


class _WebhookForm(ServiceForm):
    url = forms.CharField(label="Address", help_text="It must begin with https://.")
    topics = forms.MultipleChoiceField(label="Send when", choices=Topic.choices, initial=Topic.values)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def overview(request: HttpRequest) -> HttpResponse:
    """A new secret is in the answer itself. After a redirect it would have had to be kept somewhere."""
    user, secret = signed_in(request), ""
    form = _WebhookForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            secret, form = endpoints.add(owner=user, **form.arguments())[1], _WebhookForm()
        except Refusal as refusal:
            form.show(refusal)
    context = {
        "form": form,
        "secret": secret,
        "endpoints": endpoints.kept_by(user),
        "on_end": telling.mail_on_end(user),
        "mail_choices": MailSettings.OnEnd.choices,
        "mails_a_day": telling.MAX_MAILS_A_DAY,
        "is_verified": standing.is_verified(user),
    }
    return render(request, "account/notifications.html", context, status=400 if form.errors else 200)


@require_POST
@login_required
def choose_mail(request: HttpRequest) -> HttpResponse:
    with _telling(request, "Saved."):
        telling.choose_mail(user=signed_in(request), on_end=request.POST.get("on_end", ""))
    return redirect("notifications")


@require_safe
@login_required
def webhook(request: HttpRequest, endpoint_id: UUID) -> HttpResponse:
    endpoint = _own(request, endpoint_id)
    page = Paginator(endpoint.deliveries.order_by("-created_at"), DELIVERIES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "account/webhook.html", {"endpoint": endpoint, "page": page, "days": sending.KEPT_FOR.days})


@require_POST
@login_required
def ping(request: HttpRequest, endpoint_id: UUID) -> HttpResponse:
    with _telling(request, "A test is on its way."):
        endpoints.ping(endpoint=_own(request, endpoint_id))
    return redirect("webhook", endpoint_id)


@require_POST
@login_required
def send_again(request: HttpRequest, endpoint_id: UUID, delivery_id: UUID) -> HttpResponse:
    with _telling(request, "It is on its way again."):
        endpoints.send_again(delivery=get_object_or_404(_own(request, endpoint_id).deliveries, pk=delivery_id))
    return redirect("webhook", endpoint_id)


@require_POST
@login_required
def delete(request: HttpRequest, endpoint_id: UUID) -> HttpResponse:
    with _telling(request, "The webhook is deleted."):
        endpoints.remove(endpoint=_own(request, endpoint_id))
    return redirect("notifications")


def _own(request: HttpRequest, endpoint_id: UUID) -> Endpoint:
    return get_object_or_404(endpoints.kept_by(signed_in(request)), pk=endpoint_id)


@contextmanager
def _telling(request: HttpRequest, success: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)


_ONE = "account/webhooks/<uuid:endpoint_id>"
routes = [
    path("account/notifications", overview, name="notifications"),
    path("account/notifications/mail", choose_mail, name="choose-mail"),
    path(_ONE, webhook, name="webhook"),
    path(f"{_ONE}/ping", ping, name="ping-webhook"),
    path(f"{_ONE}/deliveries/<uuid:delivery_id>/retry", send_again, name="resend-webhook"),
    path(f"{_ONE}/delete", delete, name="delete-webhook"),
]
