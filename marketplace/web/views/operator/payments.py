"""Top-ups, debts, and Stripe's events that could not be handled."""

from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from marketplace import gateway
from marketplace.accounts.models import User
from marketplace.ledger.models import Currency, Wallet
from marketplace.moderation import payments
from marketplace.organisations.models import Organisation
from marketplace.payments import debts, events, modes, queries, statements
from marketplace.payments.models import Bookmark, Event
from marketplace.web.views.operator.console import Choice, decide, page_of


def overview(request: HttpRequest) -> HttpResponse:
    lists = {
        "all": ("Top-ups", queries.everyones()),
        "attention": ("Need attention", queries.in_trouble()),
        "debts": ("Debts", debts.largest_first()),
        "events": ("Failing events", events.failing()),
    }
    shown = asked if (asked := request.GET.get("show", "")) in lists else "all"
    context = {
        "shown": shown,
        "lists": [(name, title, rows.count()) for name, (title, rows) in lists.items()],
        "page": page_of(request, lists[shown][1]),
        "totals": queries.totals(),
        "mode": gateway.mode(),
        "trouble": gateway.why_off() or modes.clash(),
        "bookmark": Bookmark.objects.filter(mode=gateway.mode()).first(),
        "missed_count": Event.objects.filter(was_missed=True).count(),
    }
    return render(request, "operator/payments.html", context)


def one_top_up(request: HttpRequest, top_up_id: UUID) -> HttpResponse:
    top_up = get_object_or_404(queries.everyones(), pk=top_up_id)

    def context() -> dict[str, Any]:
        return {"top_up": queries.everyones().get(pk=top_up_id), **_owner_of(top_up.wallet)}

    look = Choice("Ask Stripe again", partial(payments.look_again, top_up=top_up), "It is as Stripe has it.", tone="")
    return decide(request, "operator/top_up.html", context, {"look": look}, request.path)


def one_event(request: HttpRequest, event_id: str) -> HttpResponse:
    event = get_object_or_404(Event, pk=printable(event_id))
    again = Choice("Try again", partial(payments.handle_again, event=event), "Handled.", not event.handled_at, tone="")
    return decide(request, "operator/event.html", lambda: {"event": event}, {"again": again}, _list("events"))


def one_wallet(request: HttpRequest, wallet_id: int) -> HttpResponse:
    """The button carries the debt that it showed, so that nothing more is written off unseen."""
    wallet = get_object_or_404(Wallet, pk=wallet_id, currency=Currency.in_use())
    balances = statements.of(wallet, None).balances
    debt_micros, posted = max(0, -balances[0].closing_micros), request.POST.get("action", "")
    seen = {debt_micros, int(posted)} if posted.isascii() and posted.isdigit() and len(posted) < 19 else {debt_micros}
    choices = {
        str(micros): Choice(
            f"Write off {format_usd(micros)}",
            partial(payments.write_off, wallet=wallet, amount_micros=micros),
            "The debt is written off, and the wallet can be used again.",
            is_offered=0 < micros == debt_micros,
        )
        for micros in seen
    }

    def context() -> dict[str, Any]:
        return {"balances": balances, "page": page_of(request, queries.top_ups_of(wallet)), **_owner_of(wallet)}

    return decide(request, "operator/wallet.html", context, choices, _list("debts"))


def _owner_of(wallet: Wallet) -> dict[str, Any]:
    owners = {"person": User.objects, "organisation": Organisation.objects}
    return {"wallet": wallet, **{name: rows.filter(party=wallet.party_id).first() for name, rows in owners.items()}}


def _list(name: str) -> str:
    return f"{reverse('operator-payments')}?show={name}"
