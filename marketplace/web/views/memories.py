"""What each team remembers for the signed-in buyer."""

from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.memory import MAX_QUERY_CHARS
from agents_runtime.core.text import printable
from marketplace.catalog.models import Listing
from marketplace.memories import queries, services
from marketplace.web.context import signed_in

PER_PAGE = 25


@require_safe
@login_required
def teams(request: HttpRequest) -> HttpResponse:
    owner, now = signed_in(request), timezone.now()
    services.drop_faded(owner=owner, now=now)
    page = Paginator(queries.teams_that_remember(owner, now), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "memories/teams.html", {"page": page})


@require_safe
@login_required
def of_team(request: HttpRequest, slug: str) -> HttpResponse:
    if not (listing := _remembering(request, slug)):
        return redirect("memories")
    owner, search = signed_in(request), printable(request.GET.get("q", "")).strip()[:MAX_QUERY_CHARS]
    found = queries.memories_of(owner, listing, search, timezone.now())
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    runs = queries.runs_behind(owner, [each.id for each in page])
    shown = [(each, runs.get(each.id)) for each in page]
    return render(request, "memories/team.html", {"listing": listing, "search": search, "page": page, "shown": shown})


@require_POST
@login_required
def delete(request: HttpRequest, slug: str, memory_id: int | None = None) -> HttpResponse:
    listing = _remembering(request, slug)
    if count := listing and services.forget(owner=signed_in(request), listing=listing, memory_id=memory_id):
        messages.success(request, f"Deleted {count:,} {'memory' if count == 1 else 'memories'}.")
    else:
        messages.error(request, "Nothing was deleted: that memory has already been replaced or removed.")
    place = urlencode({name: request.GET[name] for name in ("q", "page") if name in request.GET})
    return redirect(f"{reverse('team-memories', args=[slug])}?{place}".rstrip("?"))


def _remembering(request: HttpRequest, slug: str) -> Listing | None:
    return queries.teams_that_remember(signed_in(request), timezone.now()).filter(slug=slug).first()


routes = [
    path("memories", teams, name="memories"),
    path("memories/<slug:slug>", of_team, name="team-memories"),
    path("memories/<slug:slug>/delete", delete, name="delete-memories"),
    path("memories/<slug:slug>/<int:memory_id>/delete", delete, name="delete-memory"),
]
