"""A wallet's own page: its balance, adding credit, and the low-balance notice."""

import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.money import format_usd, parse_usd
from marketplace import gateway, links
from marketplace.accounts import standing
from marketplace.gateway.objects import rounded_up
from marketplace.ledger.queries import statement
from marketplace.payments import notices, queries, top_ups
from marketplace.refusals import Refusal, about
from marketplace.web import statement_lines
from marketplace.web.forms import as_typed
from marketplace.web.purses import Purse, of_a_wallet
from marketplace.web.views import statements

TOP_UPS_PER_PAGE = 5
LATEST_LINES = 8
SUGGESTED_MICROS = 20_000_000


@require_safe
@of_a_wallet
def wallet(request: HttpRequest, purse: Purse) -> HttpResponse:
    return _page(request, purse)


@require_POST
@of_a_wallet
def add_credit(request: HttpRequest, purse: Purse) -> HttpResponse:
    try:
        with about("amount"):
            micros = parse_usd(request.POST.get("amount", ""))
        origin, nonce = links.origin_of(request), request.POST.get("nonce", "")
        top_up = top_ups.start(by=purse.user, wallet=purse.wallet, amount_micros=micros, origin=origin, key=nonce)
    except Refusal as refusal:
        return _page(request, purse, refusal)
    return redirect(top_up.checkout_url) if top_up.checkout_url else redirect("top-up", top_up.pk)


@require_POST
@of_a_wallet
def set_notice(request: HttpRequest, purse: Purse) -> HttpResponse:
    try:
        with about("threshold"):
            micros = parse_usd(request.POST.get("threshold", "").strip() or "0")
    except Refusal as refusal:
        return _page(request, purse, refusal)
    notices.set_threshold(wallet=purse.wallet, threshold_micros=micros)
    said = f"You will be told when the wallet falls below {format_usd(micros)}." if micros else "The notice is off."
    messages.success(request, said)
    return redirect(purse.url("wallet"))


def _page(request: HttpRequest, purse: Purse, refusal: Refusal | None = None) -> HttpResponse:
    funds = notices.balance_of(purse.wallet.party_id)
    enough_micros = rounded_up(funds.debt_micros)
    context = {
        "funds": funds,
        "lines": statement_lines.lines(purse, list(statement(purse.wallet)[:LATEST_LINES])),
        "page": Paginator(queries.top_ups_of(purse.wallet), TOP_UPS_PER_PAGE).get_page(request.GET.get("page")),
        "mode": gateway.mode(),
        "least_micros": top_ups.LEAST_MICROS,
        "most_micros": top_ups.MOST_MICROS,
        "amount": request.POST.get("amount", as_typed(min(max(SUGGESTED_MICROS, enough_micros), top_ups.MOST_MICROS))),
        "threshold": request.POST.get("threshold", as_typed(funds.threshold_micros) if funds.threshold_micros else ""),
        "is_verified": standing.is_verified(purse.user),
        "nonce": request.POST.get("nonce") or uuid.uuid4(),
        "refusal": refusal,
    }
    return render(request, "wallet/page.html", purse.context | context, status=refusal.http_status if refusal else 200)


# Each has a second address under an organisation.
_PAGES = [
    ("wallet", "wallet", wallet, "wallet"),
    ("wallet/top-ups", "wallet/top-ups", add_credit, "wallet-credit"),
    ("wallet/notice", "wallet/notice", set_notice, "wallet-notice"),
    ("wallet/statement", "statement", statements.statement, "statement"),
    ("wallet/statement.csv", "statement.csv", statements.download, "statement-csv"),
]
routes = [
    *(path(own, view, name=name) for own, _, view, name in _PAGES),
    *(
        path(f"organisations/<uuid:organisation_id>/{shared}", view, name=f"organisation-{name}")
        for _, shared, view, name in _PAGES
    ),
]
