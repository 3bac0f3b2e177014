"""What a person has earned, and the ways to take it."""

import uuid
from typing import Any

from allauth.account.decorators import reauthentication_required
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import dates, timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.core.money import format_usd, parse_usd
from marketplace import gateway, links
from marketplace.earnings import queries as earnings
from marketplace.earnings.models import Policy
from marketplace.evidence.activity import PERIODS_IN_DAYS
from marketplace.ledger.kinds import AccountKind
from marketplace.ledger.models import Wallet
from marketplace.ledger.queries import amount_in
from marketplace.ledger.services import wallet_of
from marketplace.payouts import onboarding, queries, services, spreadsheet
from marketplace.payouts.models import Payout
from marketplace.refusals import Refusal, about
from marketplace.web import charts
from marketplace.web.context import signed_in
from marketplace.web.forms import as_typed

DEFAULT_DAYS = 30
ROWS_PER_PAGE = 25
TEAMS_SHOWN = 10
DATES_SHOWN = 10

_ROLES = charts.Series("Fees", "live"), charts.Series("Royalties", "good"), charts.Series("Wages", "warn")


class _Period(forms.Form):
    year = forms.IntegerField(min_value=2000, max_value=9998, required=False)
    month = forms.IntegerField(min_value=1, max_value=12, required=False)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            _move(request)
        except Refusal as refused:
            refusal = refused
        else:
            return redirect("earnings")
    wallet = _wallet(request)
    context = _balances(wallet) | _history(request, wallet)
    context.update(refusal=refusal, nonce=uuid.uuid4().hex)
    if refusal:
        context["typed"][request.POST.get("action")] = request.POST.get("amount", "")
    return render(request, "earnings/overview.html", context, status=refusal.http_status if refusal else 200)


@require_safe
@login_required
def sales(request: HttpRequest) -> HttpResponse:
    page = Paginator(earnings.shares_of(_wallet(request)), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    years = range(timezone.now().year, signed_in(request).created_at.year - 1, -1)
    return render(request, "earnings/sales.html", {"page": page, "years": years, "months": dates.MONTHS})


@require_safe
@login_required
def payouts(request: HttpRequest) -> HttpResponse:
    rows = queries.payouts_of(_wallet(request)).select_related("account")
    page = Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "earnings/payouts.html", {"page": page})


@require_safe
@login_required
def download(request: HttpRequest) -> HttpResponse:
    try:
        if not (period := _Period(request.GET)).is_valid():
            raise Refusal("Choose a year, and a month or the whole year.")
        year, month = period.cleaned_data["year"] or timezone.now().year, period.cleaned_data["month"]
        text = spreadsheet.as_csv(_wallet(request), year=year, month=month)
    except Refusal as refused:
        return _back(request, refused, to="earnings-sales")
    name = f"earnings-{year}-{month:02}.csv" if month else f"earnings-{year}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)


@never_cache
@require_http_methods(["GET", "POST"])
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def connect(request: HttpRequest) -> HttpResponse:
    """Whoever follows the link chooses the bank account. Stripe sends a GET here when a link has been used up."""
    user, back = signed_in(request), links.absolute(request, reverse("payouts-connected"))
    try:
        if request.method == "GET":
            onboarding.require_account(user)
        here = links.absolute(request, request.path)
        return redirect(onboarding.link(user=user, refresh_url=here, return_url=back))
    except Refusal as refused:
        return _back(request, refused)


@never_cache
@require_safe
@login_required
def connected(request: HttpRequest) -> HttpResponse:
    try:
        is_ready = onboarding.check(user=signed_in(request))
    except Refusal as refused:
        return _back(request, refused)
    waiting = "Stripe cannot pay you yet. It needs more details, or is still checking them."
    messages.info(request, "Payouts are set up." if is_ready else waiting)
    return redirect("earnings")


@never_cache
@require_POST
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def stripe_dashboard(request: HttpRequest) -> HttpResponse:
    try:
        return redirect(onboarding.dashboard_link(user=signed_in(request)))
    except Refusal as refused:
        return _back(request, refused)


def _wallet(request: HttpRequest) -> Wallet:
    return wallet_of(signed_in(request).party)


def _back(request: HttpRequest, refusal: Refusal, to: str = "earnings") -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect(to)


def _move(request: HttpRequest) -> None:
    try:
        nonce = uuid.UUID(request.POST.get("nonce", ""))
    except ValueError as error:
        raise Refusal("The form was incomplete, so nothing was done. Try again.") from error
    with about("amount"):
        micros = parse_usd(request.POST.get("amount", ""))
    user, amount = signed_in(request), format_usd(micros)
    match request.POST.get("action"):
        case "pay_out":
            _tell_of(request, services.pay_out(user=user, amount_micros=micros, nonce=nonce, now=timezone.now()))
        case "keep":
            services.keep(user=user, amount_micros=micros, nonce=nonce)
            messages.success(request, f"Moved {amount} to your wallet.")
        case "repay":
            services.repay(user=user, amount_micros=micros, nonce=nonce)
            messages.success(request, f"Repaid {amount} from your wallet.")
        case _:
            raise Refusal("Nothing was done. Choose one of the buttons.")


def _tell_of(request: HttpRequest, payout: Payout) -> None:
    it = f"Your {'' if payout.account.is_live else 'test '}payout of {format_usd(payout.amount_micros)}"
    if payout.state == Payout.State.REFUSED:
        messages.error(request, f"{it} failed, and the money is back in your earnings. {payout.refusal}")
    elif payout.state == Payout.State.DONE:
        messages.success(request, f"{it} is sent.")
    else:
        messages.info(request, f"{it} is under way. Stripe has not confirmed it yet, and it will be sent only once.")


def _balances(wallet: Wallet) -> dict[str, Any]:
    earned = amount_in(wallet, AccountKind.EARNINGS)
    amounts = {"pay_out": services.payable_micros(earned), "keep": max(earned, 0), "repay": max(-earned, 0)}
    return {
        "available_micros": amounts["keep"],
        "debt_micros": amounts["repay"],
        "payable_micros": amounts["pay_out"],
        "typed": {action: as_typed(micros) for action, micros in amounts.items()},
        "min_payout_micros": services.MIN_PAYOUT_MICROS,
        "maturing_micros": earnings.maturing_micros(wallet),
        "contested_micros": earnings.contested_micros(wallet),
        "paid_out_micros": queries.paid_out_micros(wallet),
        "under_way_micros": amount_in(wallet, AccountKind.PAYING_OUT),
        "account": queries.account_of(wallet),
        "mode": gateway.mode(),
        "policy": Policy.current(),
    }


def _history(request: HttpRequest, wallet: Wallet) -> dict[str, Any]:
    today = timezone.now().date()
    count = next((each for each in PERIODS_IN_DAYS if str(each) == request.GET.get("days")), DEFAULT_DAYS)
    days = earnings.last_days(count, today=today)
    by_day = earnings.by_day(wallet, days)
    total, teams = sum(map(sum, by_day.values())), earnings.by_team(wallet, since=days[0], at_most=TEAMS_SHOWN)
    return {
        "today": today,
        "periods": PERIODS_IN_DAYS,
        "days": count,
        "chart": charts.stacked(_ROLES, by_day),
        "total_micros": total,
        "teams": teams,
        "other_teams_micros": total - sum(micros for _, micros in teams),
        "page": Paginator(earnings.schedule(wallet), DATES_SHOWN).get_page(request.GET.get("page")),
    }


routes = [
    path("earnings", overview, name="earnings"),
    path("earnings.csv", download, name="earnings-csv"),
    path("earnings/sales", sales, name="earnings-sales"),
    path("earnings/payouts", payouts, name="earnings-payouts"),
    path("earnings/connect", connect, name="payouts-connect"),
    path("earnings/connected", connected, name="payouts-connected"),
    path("earnings/stripe", stripe_dashboard, name="payouts-dashboard"),
]
