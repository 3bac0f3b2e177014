"""Reporting a listing, or one review of it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.moderation import reports
from marketplace.moderation.models import Report
from marketplace.ratings import queries as ratings
from marketplace.ratings.models import Rating
from marketplace.refusals import Refusal
from marketplace.web.context import visitor


@require_http_methods(["GET", "HEAD", "POST"])
def report(request: HttpRequest, slug: str) -> HttpResponse:
    user, refusal = visitor(request), None
    listing = get_object_or_404(catalog.reachable_by(user), slug=slug, is_scratch=False)
    rating = _rating(listing, request.GET["rating"]) if "rating" in request.GET else None
    typed = {name: request.POST.get(name, "") for name in ("cause", "text")}
    if request.method == "POST":
        try:
            reports.file(user=user, address=request.META["REMOTE_ADDR"], listing=listing, rating=rating, **typed)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, "Thank you. An operator will read your report.")
            return redirect("listing", slug)
    context = {"listing": listing, "rating": rating, "typed": typed, "refusal": refusal, "causes": Report.Cause.choices}
    limits = {"max_text_chars": reports.MAX_TEXT_CHARS, "max_a_day": reports.MAX_A_DAY}
    return render(request, "report.html", context | limits, status=refusal.http_status if refusal else 200)


def _rating(listing: Listing, number: str) -> Rating:
    if not (number.isdecimal() and len(number) < 19):
        raise Http404
    return get_object_or_404(ratings.of(listing), pk=int(number))


routes = [path("teams/<slug:slug>/report", report, name="report")]
