"""Contested runs, and the page on which each is decided."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents_runtime.core.money import format_usd
from marketplace.contests import queries, services
from marketplace.contests.claims import Claim
from marketplace.runs import orders
from marketplace.web import verdicts
from marketplace.web.context import signed_in
from marketplace.web.viewing import Viewing
from marketplace.web.views.operator.console import Choice, decide, page_of


def contests(request: HttpRequest) -> HttpResponse:
    return render(request, "operator/contests.html", {"page": page_of(request, queries.for_operators())})


def one_contest(request: HttpRequest, contest_id: int) -> HttpResponse:
    contest = get_object_or_404(queries.for_operators(), pk=contest_id)
    claim = Claim.of(contest)
    fees, charges = claim.fees_micros, claim.charges_micros
    is_party = queries.has_an_interest(signed_in(request), contest)
    can = contest.is_open and not is_party
    uphold = partial(services.uphold, contest=contest, seen_fees_micros=_seen(request))
    in_full = f"{'Refund' if claim.is_buyers else 'Return'} {'all ' if fees else ''}{format_usd(fees + charges)}"
    choices = {
        "uphold": Choice(f"Refund the fees, {format_usd(fees)}", uphold, "Refunded.", can and fees > 0, "primary"),
        "uphold_all": Choice(in_full, partial(uphold, with_charges=True), "Refunded.", can and charges > 0, ""),
        "reject": Choice("Reject", partial(services.reject, contest=contest), "Rejected the contest.", can),
    }

    def context() -> dict[str, Any]:
        # A guarantor who is an operator too must not read their buyer's checks by contesting the run.
        shown = {} if is_party else _evidence(claim)
        return {"contest": contest, "claim": claim, "run": contest.run, "is_party": is_party, "seen": fees, **shown}

    return decide(request, "operator/contest.html", context, choices, then="operator-contests")


def _seen(request: HttpRequest) -> int | None:
    try:
        return int(request.POST.get("seen", ""))
    except ValueError:
        return None


def _evidence(claim: Claim) -> dict[str, Any]:
    run = claim.run
    buyers = orders.order_of(run).acceptance if run.owner.is_active else None
    return {
        "verdict": verdicts.panel(Viewing(run)),
        "acceptance": claim.bounty.sealed.acceptance if claim.bounty else buyers,
        "sales": claim.sales.select_related("listing").prefetch_related("shares").order_by("pk"),
    }
