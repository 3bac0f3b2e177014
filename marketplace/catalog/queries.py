from django.db.models import Q, QuerySet

from agents_runtime.core.text import printable
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version

MAX_SEARCH_WORDS = 10


def visible_to(user: User | None) -> QuerySet[Listing]:
    public = Q(visibility=Listing.Visibility.PUBLIC)
    return Listing.objects.filter(public | Q(owner=user) if user else public).order_by("pk")


def search(*, user: User | None, words: str) -> QuerySet[Listing]:
    listings = visible_to(user)
    for word in printable(words).split()[:MAX_SEARCH_WORDS]:
        listings = listings.filter(Q(slug__icontains=word) | Q(title__icontains=word) | Q(summary__icontains=word))
    return listings


def latest_version(*, user: User | None, slug: str) -> Version:
    """Raises DoesNotExist, alike for a team that is missing and one that is someone else's."""
    unlisted = Listing.objects.filter(visibility=Listing.Visibility.UNLISTED)
    listings = (visible_to(user) | unlisted).filter(slug=printable(slug))
    return Version.objects.select_related("listing").filter(listing__in=listings).latest("number")


def latest_versions(*, user: User | None) -> QuerySet[Version]:
    versions = Version.objects.select_related("listing").filter(listing__in=visible_to(user))
    return versions.order_by("listing_id", "-number").distinct("listing_id")
