"""One top-up: where Stripe sends its buyer back to, and where they can finish, cancel or refund it."""

import uuid

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.money import format_usd, parse_usd
from marketplace.payments import looking, queries, refunds, top_ups
from marketplace.payments.models import Refund, TopUp
from marketplace.refusals import Refusal, about
from marketplace.web.context import signed_in
from marketplace.web.forms import as_typed


@require_safe
@login_required
def show(request: HttpRequest, top_up_id: uuid.UUID) -> HttpResponse:
    return _page(request, _mine(request, top_up_id))


@require_safe
@login_required
def come_back(request: HttpRequest, top_up_id: uuid.UUID) -> HttpResponse:
    """Arriving here proves nothing. It only saves waiting for the webhook."""
    top_up = _mine(request, top_up_id)
    if top_up.state in TopUp.UNFINISHED and ratelimit.consume(request, action="top_up_return"):
        looking.look_if_possible(top_up)
    return redirect("top-up", top_up_id)


@require_POST
@login_required
def pay(request: HttpRequest, top_up_id: uuid.UUID) -> HttpResponse:
    top_up = _mine(request, top_up_id)
    try:
        top_ups.open_checkout(top_up)
    except Refusal as refusal:
        return _page(request, top_up, refusal)
    return redirect(top_up.checkout_url) if top_up.checkout_url else redirect("top-up", top_up_id)


@require_POST
@login_required
def cancel(request: HttpRequest, top_up_id: uuid.UUID) -> HttpResponse:
    try:
        top_ups.cancel(top_up=_mine(request, top_up_id))
    except Refusal as refusal:
        return _page(request, _mine(request, top_up_id), refusal)
    return redirect("top-up", top_up_id)


@require_POST
@login_required
def refund(request: HttpRequest, top_up_id: uuid.UUID) -> HttpResponse:
    top_up, nonce = _mine(request, top_up_id), request.POST.get("nonce", "")
    try:
        with about("amount"):
            micros = parse_usd(request.POST.get("amount", ""))
        made = refunds.request(by=signed_in(request), top_up=top_up, amount_micros=micros, key=nonce)
    except Refusal as refusal:
        return _page(request, top_up, refusal)
    if made.state == Refund.State.FAILED:
        messages.error(request, "The refund failed, so the money is still in the wallet.")
    else:
        messages.success(request, f"{format_usd(micros)} has left the wallet, to go back to where it came from.")
    return redirect("top-up", top_up_id)


def _mine(request: HttpRequest, top_up_id: uuid.UUID) -> TopUp:
    return get_object_or_404(queries.open_to(signed_in(request)), pk=top_up_id)


def _page(request: HttpRequest, top_up: TopUp, refusal: Refusal | None = None) -> HttpResponse:
    refundable_micros = refunds.refundable_micros(top_up)
    context = {
        "top_up": top_up,
        "refundable_micros": refundable_micros,
        "amount": request.POST.get("amount", as_typed(refundable_micros)),
        "nonce": uuid.uuid4(),
        "refusal": refusal,
    }
    return render(request, "wallet/top_up.html", context, status=refusal.http_status if refusal else 200)


routes = [
    path("top-ups/<uuid:top_up_id>", show, name="top-up"),
    path("top-ups/<uuid:top_up_id>/return", come_back, name="top-up-return"),
    path("top-ups/<uuid:top_up_id>/pay", pay, name="top-up-pay"),
    path("top-ups/<uuid:top_up_id>/cancel", cancel, name="top-up-cancel"),
    path("top-ups/<uuid:top_up_id>/refunds", refund, name="top-up-refund"),
]
