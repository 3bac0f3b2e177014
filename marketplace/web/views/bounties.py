"""The board, posting, and a bounty's own page."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.accounts.models import User
from marketplace.bounties import deliveries, entering, limits, posting, queries
from marketplace.bounties.models import Bounty
from marketplace.earnings import splits
from marketplace.refusals import Refusal
from marketplace.web import sources
from marketplace.web.bounty_forms import BountyForm, EntryForm
from marketplace.web.context import signed_in, visitor
from marketplace.web.forms import as_typed

ROWS_PER_PAGE = 25


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


@require_safe
def board(request: HttpRequest) -> HttpResponse:
    return render(request, "bounties/board.html", {"page": page_of(request, queries.on_the_board(now=timezone.now()))})


@require_safe
def closed(request: HttpRequest) -> HttpResponse:
    return render(request, "bounties/closed.html", {"page": page_of(request, queries.closed())})


@require_safe
@login_required
def posted(request: HttpRequest) -> HttpResponse:
    return render(request, "bounties/posted.html", {"page": page_of(request, queries.posted_by(signed_in(request)))})


@require_safe
@login_required
def entered(request: HttpRequest) -> HttpResponse:
    return render(request, "bounties/entered.html", {"page": page_of(request, queries.entered_by(signed_in(request)))})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new(request: HttpRequest) -> HttpResponse:
    form = BountyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect("bounty", posting.post(user=signed_in(request), now=timezone.now(), **form.arguments()).pk)
        except Refusal as refusal:
            form.show(refusal)
    return render(request, "bounties/new.html", {"form": form, "limits": limits}, status=400 if form.errors else 200)


@require_safe
def one(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    bounty = get_object_or_404(queries.reachable_by(visitor(request)), pk=bounty_id)
    if "live" in request.GET and not bounty.is_open:  # a page that was following it has more to change than the entries
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return _page(request, bounty)


@require_POST
@login_required
def enter(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    user = signed_in(request)
    bounty, form = get_object_or_404(queries.reachable_by(user), pk=bounty_id), EntryForm(user, request.POST)
    if form.is_valid():
        try:
            entering.enter(user=user, bounty=bounty, now=timezone.now(), **form.arguments())
        except Refusal as refusal:
            form.show(refusal)
        else:
            messages.success(request, "Your team is at work.")
            return redirect("bounty", bounty_id)
    return _page(request, bounty, form)


@require_POST
@login_required
def cancel(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    try:
        posting.cancel(bounty=own_bounty(request, bounty_id), now=timezone.now())
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("bounty", bounty_id)


@require_safe
@login_required
def file(request: HttpRequest, bounty_id: UUID, path: str) -> HttpResponse:
    bounty = own_bounty(request, bounty_id)
    if not (found := deliveries.manifest(bounty).get(path)):
        raise Http404
    return render(request, "bounties/file.html", {"bounty": bounty, "path": path, "shown": sources.whole(path, found)})


@require_safe
@login_required
def download(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    try:
        return deliveries.download(own_bounty(request, bounty_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("bounty", bounty_id)


def own_bounty(request: HttpRequest, bounty_id: UUID) -> Bounty:
    return get_object_or_404(queries.posted_by(signed_in(request)), pk=bounty_id)


def _page(request: HttpRequest, bounty: Bounty, form: EntryForm | None = None) -> HttpResponse:
    user = visitor(request)
    context = {
        "bounty": bounty,
        "page": page_of(request, queries.entries_in(bounty)),
        "record": queries.record_of(bounty.poster),
        "limits": limits,
    }
    if user == bounty.poster:
        context |= {"is_poster": True, "acceptance": bounty.sealed.acceptance, "files": deliveries.manifest(bounty)}
    elif user and (bounty.is_open or form):
        context |= _for_a_creator(user, bounty, form)
    return render(request, "bounties/bounty.html", context, status=400 if form else 200)


def _for_a_creator(user: User, bounty: Bounty, form: EntryForm | None) -> dict[str, Any]:
    least = queries.least_stake_micros(user, bounty)
    return {
        "form": form or EntryForm(user, initial={"stake": as_typed(least) if least else ""}),
        "why_not": queries.why_not_enterable(user, bounty, now=timezone.now()),
        "least_stake_micros": least,
        "share_micros": queries.creators_part(splits.for_person(user.party_id), bounty.reward_micros),
    }


routes = [
    path("bounties", board, name="bounties"),
    path("bounties/closed", closed, name="closed-bounties"),
    path("bounties/posted", posted, name="posted-bounties"),
    path("bounties/entered", entered, name="entered-bounties"),
    path("bounties/new", new, name="new-bounty"),
    path("bounties/<uuid:bounty_id>", one, name="bounty"),
    path("bounties/<uuid:bounty_id>/enter", enter, name="enter-bounty"),
    path("bounties/<uuid:bounty_id>/cancel", cancel, name="cancel-bounty"),
    path("bounties/<uuid:bounty_id>/files/<path:path>", file, name="bounty-file"),
    path("bounties/<uuid:bounty_id>/download", download, name="bounty-download"),
]
