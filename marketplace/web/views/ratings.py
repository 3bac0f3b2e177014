"""A team's reviews: read, written, deleted and replied to."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.accounts import profiles
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.ratings import queries, services
from marketplace.ratings.models import STARS
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in, visitor
from marketplace.web.finding import version_for

RATINGS_PER_PAGE = 20


@require_safe
def reviews(request: HttpRequest, slug: str) -> HttpResponse:
    return _reviews_page(request, version_for(request, slug).listing)


@require_POST
@login_required
def rate(request: HttpRequest, slug: str) -> HttpResponse:
    listing = version_for(request, slug).listing
    stars = next((each for each in STARS if str(each) == request.POST.get("stars")), 0)
    text = request.POST.get("text", "")
    try:
        services.rate(user=signed_in(request), listing=listing, stars=stars, text=text, now=timezone.now())
    except Refusal as refusal:
        return _reviews_page(request, listing, refusal, {"stars": stars, "text": text})
    messages.success(request, "Your review is published.")
    return redirect("reviews", slug)


@require_POST
@login_required
def delete(request: HttpRequest, rating_id: int) -> HttpResponse:
    """An author can take back their words even when the team is no longer open to them."""
    user = signed_in(request)
    rating = get_object_or_404(queries.on_show(), author=user, pk=rating_id)
    services.remove(rating=rating)
    messages.success(request, "Your review is deleted.")
    is_open = catalog.reachable_by(user).filter(pk=rating.listing_id).exists()
    return redirect("reviews", rating.listing.slug) if is_open else redirect("my-runs")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def reply(request: HttpRequest, rating_id: int) -> HttpResponse:
    user, refusal = signed_in(request), None
    rating = get_object_or_404(queries.addressed_to(user), pk=rating_id)
    text = rating.reply
    if request.method == "POST":
        text = "" if "delete" in request.POST else request.POST.get("reply", "")
        try:
            services.reply(user=user, rating=rating, text=text, now=timezone.now())
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, "Your reply is published." if text.strip() else "The review has no reply now.")
            number = queries.of(rating.listing).filter(pk__gt=rating.pk).count() // RATINGS_PER_PAGE + 1
            return redirect(f"{reverse('reviews', args=[rating.listing.slug])}?page={number}#review-{rating.pk}")
    context = {"listing": rating.listing, "rating": rating, "text": text, "refusal": refusal}
    context |= {"max_chars": services.MAX_TEXT_CHARS}
    return render(request, "ratings/reply.html", context, status=refusal.http_status if refusal else 200)


def _reviews_page(
    request: HttpRequest, listing: Listing, refusal: Refusal | None = None, typed: dict[str, Any] | None = None
) -> HttpResponse:
    context: dict[str, Any] = {
        "listing": listing,
        "page": Paginator(queries.of(listing), RATINGS_PER_PAGE).get_page(request.GET.get("page")),
        "spread": queries.spread(listing),
        "is_public": catalog.in_the_store().filter(pk=listing.pk).exists(),
    }
    if user := visitor(request):
        own = queries.on_show().filter(author=user, listing=listing).first()
        context |= {
            "own": own,
            "typed": typed or own,
            "refusal": refusal,
            "why_not": queries.why_not_rate(user, listing),
        }
        context |= {"profile": profiles.of(user), "stars": STARS, "max_chars": services.MAX_TEXT_CHARS}
    return render(request, "ratings/page.html", context, status=refusal.http_status if refusal else 200)


routes = [
    path("teams/<slug:slug>/reviews", reviews, name="reviews"),
    path("teams/<slug:slug>/rate", rate, name="rate"),
    path("reviews/<int:rating_id>/delete", delete, name="delete-rating"),
    path("reviews/<int:rating_id>/reply", reply, name="reply-to-rating"),
]
