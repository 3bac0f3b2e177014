"""Asking for a refund: a buyer on the run's page, a guarantor among their earnings, a poster on their bounty's."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from marketplace.contests import queries, services
from marketplace.contests.claims import WINDOW, Claim
from marketplace.contests.models import Contest
from marketplace.ledger.services import wallet_of
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.viewing import own_run
from marketplace.web.views.bounties import own_bounty

ROWS_PER_PAGE = 25


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def as_buyer(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return _page(request, Claim(own_run(request, run_id), Contest.Side.BUYER), "contests/run.html")


@require_safe
@login_required
def guarantees(request: HttpRequest) -> HttpResponse:
    paid = queries.guarantees_paid_by(wallet_of(signed_in(request).party))
    context = {"page": Paginator(paid, ROWS_PER_PAGE).get_page(request.GET.get("page")), "window_days": WINDOW.days}
    return render(request, "contests/guarantees.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def as_guarantor(request: HttpRequest, guaranteed_run: UUID) -> HttpResponse:
    run = get_object_or_404(queries.guarantees_paid_by(wallet_of(signed_in(request).party)), pk=guaranteed_run)
    return _page(request, Claim(run, Contest.Side.GUARANTOR), "contests/guarantee.html")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def as_poster(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    if (won := own_bounty(request, bounty_id).winner) is None:
        raise Http404
    return _page(request, Claim(won.run, Contest.Side.POSTER), "contests/bounty.html")


def _page(request: HttpRequest, claim: Claim, template: str) -> HttpResponse:
    reason, refusal, now = request.POST.get("reason", ""), None, timezone.now()
    if request.method == "POST":
        try:
            if request.POST.get("action") == "withdraw" and (made := claim.contest):
                services.withdraw(contest=made)
                messages.success(request, "Your contest is withdrawn.")
            else:
                services.contest(user=signed_in(request), run=claim.run, side=claim.side, reason=reason, now=now)
                messages.success(request, "Your contest is with the store's operators.")
        except Refusal as refused:
            refusal = refused
        else:
            return redirect(request.path)
    context = {
        "run": claim.run,
        "claim": claim,
        "contest": claim.contest,
        "why_not": claim.why_not(now=now),
        "reason": reason,
        "refusal": refusal,
        "max_chars": services.MAX_REASON_CHARS,
    }
    return render(request, template, context, status=refusal.http_status if refusal else 200)


routes = [
    path("runs/<uuid:run_id>/contest", as_buyer, name="contest"),
    path("bounties/<uuid:bounty_id>/contest", as_poster, name="contest-bounty"),
    path("earnings/guarantees", guarantees, name="guarantees"),
    path("earnings/guarantees/<uuid:guaranteed_run>", as_guarantor, name="guarantee"),
]
