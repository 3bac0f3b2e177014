"""A team's card. Drawing a page of them is the slowest part of a search, so each is kept by all that it shows."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

from django import template
from django.template.loader import render_to_string

from agents_runtime.evals.figures import MODEL_JUDGED
from marketplace.catalog.models import Listing
from marketplace.measurements.models import Measurement
from marketplace.pricing.prices import Price

MAX_KEPT = 5_000

register = template.Library()


@dataclass(frozen=True)
class Card:
    slug: str
    title: str
    summary: str
    by: str
    category: str
    standing: str  # unless it is public
    role_titles: tuple[str, ...]
    rating: float | None
    rating_count: int
    install_count: int
    typical_cost_micros: int | None  # of the work
    price: Price
    is_unbacked: bool
    score: str  # in a list that is sorted by it


@register.simple_tag
def team_card(listing: Listing, job_form: str = "", scores: Mapping[int, Measurement] | None = None) -> str:
    """The listing should come through `browsing.for_cards`. `job_form` is the id of a form to send."""
    score = scores.get(listing.pk) if scores else None
    card = Card(
        slug=listing.slug,
        title=listing.title,
        summary=listing.summary,
        by=_by(listing),
        category=listing.category,
        standing=_standing(listing),
        role_titles=tuple(listing.role_titles),
        rating=listing.rating,
        rating_count=listing.rating_count,
        install_count=listing.install_count,
        typical_cost_micros=listing.typical_cost_micros,
        price=Price.of(listing),
        is_unbacked=getattr(listing, "is_unbacked", False),
        score=_passed(score) if score else "",
    )
    return _drawn(card, job_form)


@functools.lru_cache(maxsize=MAX_KEPT)
def _drawn(card: Card, job_form: str) -> str:
    return render_to_string("parts/team_card.html", {"card": card, "job_form": job_form})


def _by(listing: Listing) -> str:
    if listing.is_built_in:
        return "Built in"
    if listing.organisation:
        return listing.organisation.name
    profile = getattr(listing.owner, "profile", None)
    return f"By {profile.name if profile else 'a member'}"


def _passed(score: Measurement) -> str:
    return f"{score.passed} of {score.total}" + (f", {MODEL_JUDGED}" if score.suite.is_model_judged else "")


def _standing(listing: Listing) -> str:
    if listing.taken_down_at:
        return "Taken down"
    if not listing.offered_id:
        return "Private"
    return "Unlisted" if listing.visibility == Listing.Visibility.UNLISTED else ""
