"""Each change locks the listing first, which keeps its count and total exact."""

from datetime import datetime

from django.db import transaction
from django.db.models import F

from agents_runtime.core.text import printable
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.ratings import queries
from marketplace.ratings.models import STARS, Rating
from marketplace.refusals import Conflict, Forbidden, Refusal

MAX_TEXT_CHARS = 2_000


@transaction.atomic
def rate(*, user: User, listing: Listing, stars: int, text: str, now: datetime) -> Rating:
    """A second rating by the same person replaces their first."""
    standing.require_verified(user, to="review a team")
    _lock(listing.pk)
    if reason := queries.why_not_rate(user, listing):
        raise Forbidden(reason)
    if stars not in STARS:
        raise Refusal(f"Choose from {STARS[0]} to {STARS[-1]} stars.", field="stars")
    text = _clean(text, field="text")
    rating = listing.ratings.filter(author=user).first() or Rating(listing=listing, author=user, stars=0)
    if (rating.stars, rating.text) == (stars, text):
        return rating
    _count(listing.pk, ratings=0 if rating.pk else 1, stars=stars - rating.stars)
    rating.stars, rating.text, rating.edited_at = stars, text, now if rating.pk else None
    rating.version_id = queries.version_run_by(user, listing) or rating.version_id
    rating.save()
    return rating


@transaction.atomic
def remove(*, rating: Rating) -> None:
    """With its reply, at its author's wish. What is left of one that was struck goes only with their account."""
    _lock(rating.listing_id)
    if current := queries.on_show().filter(pk=rating.pk).first():
        _count(current.listing_id, ratings=-1, stars=-current.stars)
        current.delete()
    elif not rating.author.is_active:
        Rating.objects.filter(pk=rating.pk).delete()


@transaction.atomic
def strike(*, rating: Rating, now: datetime) -> None:
    """With its reply, and for good. The caller has checked that an operator asks."""
    _lock(rating.listing_id)
    if not (current := queries.on_show().filter(pk=rating.pk).first()):
        raise Conflict("That review has already been removed.")
    _count(current.listing_id, ratings=-1, stars=-current.stars)
    Rating.objects.filter(pk=rating.pk).update(text="", reply="", replied_at=None, removed_at=now)


@transaction.atomic
def strike_reply(*, rating: Rating, now: datetime) -> None:
    """As `strike`, for the reply alone."""
    _lock(rating.listing_id)
    answered = Rating.objects.filter(pk=rating.pk).exclude(reply="")
    if not answered.update(reply="", replied_at=None, reply_removed_at=now):
        raise Conflict("That reply has already been removed.")


@transaction.atomic
def reply(*, user: User, rating: Rating, text: str, now: datetime) -> None:
    """An empty reply takes back the earlier one."""
    if rating.listing.owner_id != user.pk:
        raise Forbidden("Only the team's creator can reply to its reviews.")
    if text := _clean(text, field="reply"):
        standing.require_verified(user, to="reply to a review")
    _lock(rating.listing_id)
    if not (current := queries.on_show().filter(pk=rating.pk).first()):
        raise Conflict("That review has been deleted.")
    if current.reply_removed_at:
        raise Forbidden("An operator removed your reply to this review, so you cannot write another.")
    Rating.objects.filter(pk=rating.pk).update(reply=text, replied_at=now if text else None)


def _clean(typed: str, *, field: str) -> str:
    text = printable(typed).strip()
    if len(text) > MAX_TEXT_CHARS:
        raise Refusal(f"Write at most {MAX_TEXT_CHARS:,} characters. This has {len(text):,}.", field=field)
    return text


def _lock(listing_id: int) -> None:
    Listing.objects.select_for_update(no_key=True).only("pk").get(pk=listing_id)


def _count(listing_id: int, *, ratings: int, stars: int) -> None:
    listing = Listing.objects.filter(pk=listing_id)
    listing.update(rating_count=F("rating_count") + ratings, rating_total=F("rating_total") + stars)
