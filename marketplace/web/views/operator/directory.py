"""Finding a team, a skill or a user, and changing their standing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.moderation import log, queries, sanctions
from marketplace.moderation.models import Report
from marketplace.web.views.operator.console import Choice, decide, page_of

MAX_SEARCH_CHARS = 254


def listings(request: HttpRequest) -> HttpResponse:
    return _search(request, "operator/listings.html", queries.listings)


def skills(request: HttpRequest) -> HttpResponse:
    return _search(request, "operator/skills.html", queries.skills)


def users(request: HttpRequest) -> HttpResponse:
    return _search(request, "operator/users.html", queries.users)


def one_listing(request: HttpRequest, slug: str) -> HttpResponse:
    listing = get_object_or_404(queries.listings(), slug=slug)
    is_down = bool(listing.taken_down_at)
    take_down, restore = (partial(act, listing=listing) for act in (sanctions.take_down, sanctions.restore))
    choices = {
        "take_down": Choice("Take down", take_down, f"Took down {listing.name}.", not is_down),
        "restore": Choice("Restore", restore, f"Restored {listing.name}.", is_down, "primary"),
    }
    return decide(request, "operator/listing.html", partial(_of_listing, request, listing), choices, request.path)


def one_user(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(queries.users(), pk=user_id)
    is_suspended = bool(person.suspended_at)
    suspend, reinstate = (partial(act, user=person) for act in (sanctions.suspend, sanctions.reinstate))
    choices = {
        "suspend": Choice("Suspend", suspend, "Suspended the account.", person.is_active and not is_suspended),
        "reinstate": Choice("Reinstate", reinstate, "Reinstated the account.", is_suspended, "primary"),
    }
    then = "home" if person == request.user else request.path  # suspended, they lose the console
    return decide(request, "operator/user.html", partial(_of_user, request, person), choices, then)


def _search(request: HttpRequest, template: str, find: Callable[[str], QuerySet[Any]]) -> HttpResponse:
    words = request.GET.get("q", "")[:MAX_SEARCH_CHARS]
    return render(request, template, {"page": page_of(request, find(words)), "words": words})


def _of_listing(request: HttpRequest, listing: Listing) -> dict[str, Any]:
    versions = queries.submitted_versions().filter(listing=listing).defer("template").order_by("-number")
    open_reports = listing.reports.filter(state=Report.State.OPEN).count()
    return {
        "listing": listing,
        "page": page_of(request, versions),
        "open_reports": open_reports,
        "subject": log.name_of(listing),
    }


def _of_user(request: HttpRequest, person: User) -> dict[str, Any]:
    page = page_of(request, queries.listings().filter(owner=person))
    return {"person": person, "is_verified": standing.is_verified(person), "page": page, "subject": log.name_of(person)}
