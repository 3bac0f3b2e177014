"""A creator's price for a team, and the stake behind their guarantees."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from agents_runtime.core.money import format_usd
from agents_runtime.engine.order import Order
from agents_runtime.template import Team
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Pricing
from marketplace.earnings.models import Policy
from marketplace.earnings.splits import MAX_ROYALTIES_BPS
from marketplace.evidence.queries import typical
from marketplace.pricing import proceeds, services, stakes
from marketplace.pricing.prices import Price
from marketplace.refusals import Refusal
from marketplace.runs import equipping, guarantees, withholding
from marketplace.web.context import signed_in
from marketplace.web.price_forms import PriceForm, StakeForm, set_in

RUNS_PER_PAGE = 20
TEAMS_SHOWN = 20

LIMITS = {
    "min_price_micros": services.MIN_PRICE_MICROS,
    "max_price_micros": services.MAX_PRICE_MICROS,
    "royalty_bps": MAX_ROYALTIES_BPS,
    "at_once": guarantees.MAX_AT_ONCE,
    "failures_on_a_team": guarantees.MAX_FAILURES_ON_A_TEAM,
    "failures": guarantees.MAX_FAILURES,
    "days": guarantees.WINDOW.days,
}


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def price(request: HttpRequest, slug: str) -> HttpResponse:
    """A GET with the form's fields shows what that price would earn, and saves nothing."""
    user, is_posted = signed_in(request), request.method == "POST"
    listing = get_object_or_404(catalog.edited_by(user), slug=slug, is_scratch=False, organisation=None)
    form = PriceForm(request.POST if is_posted else request.GET if "pricing" in request.GET else set_in(listing))
    if is_posted and form.is_valid():
        try:
            services.set_price(user=user, listing=listing, **form.cleaned_data)
        except Refusal as refusal:
            form.show(refusal)
        else:
            messages.success(request, f"Saved: {Price.of(listing).label}. Runs under way keep their price.")
            return redirect("price", slug)
    context = {"listing": listing, "form": form, "limits": LIMITS, "stake": stakes.of(user)}
    context |= _prospects(listing, form.cleaned_data["price"] if form.is_valid() else None)
    return render(request, "pricing/price.html", context, status=400 if is_posted else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def stake(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = StakeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        move, told = (stakes.take_back, "Took back") if "take_back" in request.POST else (stakes.add, "Staked")
        try:
            move(user=user, **form.cleaned_data)
        except Refusal as refusal:
            form.show(refusal)
        else:
            messages.success(request, f"{told} {format_usd(form.cleaned_data['amount_micros'])}.")
            return redirect("stake")
    runs = guarantees.at_risk_or_lost(user).select_related("version__listing").defer("goal", "version__template")
    context = {
        "form": form,
        "limits": LIMITS,
        "stake": stakes.of(user),
        "lost_micros": stakes.lost_micros(user),
        "teams": user.listings.filter(pricing=Pricing.GUARANTEED).order_by("-cover_micros", "pk")[:TEAMS_SHOWN],
        "page": Paginator(runs, RUNS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "pricing/stake.html", context, status=400 if form.errors else 200)


def _prospects(listing: Listing, asked: Price | None) -> dict[str, object]:
    version = listing.offered or listing.versions.latest("number")
    usual = typical(version)
    work_micros = usual.cost_micros if usual and usual.succeeded else None
    return {
        "asked": asked,
        "proceeds": asked and proceeds.of_a_sale(listing, asked, typical_work_micros=work_micros),
        "typical": usual,
        "policy": Policy.current(),
        "royalties_bps": proceeds.royalties_bps(listing),
        "misfit": asked and _misfit(version.team, asked),
        "is_open": version.team.prompts == "open",
    }


def _misfit(team: Team, asked: Price) -> str:
    """Why every launch would be refused. It is only a warning, since the next version may differ."""
    if asked.is_guaranteed and team.pays_others:
        return "This team hires teams or pays people, which a guaranteed run cannot do."
    leaks = withholding.ways_out(Order(team, "", 0), equipping.on_offer(team))
    if asked.needs_checks and (needed := [name for name in leaks if name in team.tools]):
        return f"This team needs {', '.join(needed)}, which a run cannot use while its work is withheld."
    return ""


routes = [
    path("studio/teams/<slug:slug>/price", price, name="price"),
    path("studio/stake", stake, name="stake"),
]
