"""The studio's front page: a creator's drafts and teams."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from marketplace.refusals import Refusal
from marketplace.studio import drafts, queries
from marketplace.web.context import signed_in
from marketplace.web.views import editor

ROWS_PER_PAGE = 20
LATEST_DRAFTS = 5


@require_safe
@login_required
def studio(request: HttpRequest) -> HttpResponse:
    user, number = signed_in(request), request.GET.get("page")
    own = queries.listed_drafts(user)
    if request.GET.get("show") == "drafts":
        page = Paginator(own, ROWS_PER_PAGE).get_page(number)
        return render(request, "studio/home.html", {"drafts": page, "page": page, "only_drafts": True})
    teams = Paginator(queries.teams_of(user), ROWS_PER_PAGE).get_page(number)
    context = {"drafts": list(own[:LATEST_DRAFTS]), "draft_count": own.count(), "page": teams}
    return render(request, "studio/home.html", context)


@require_POST
@login_required
def new(request: HttpRequest) -> HttpResponse:
    try:
        return redirect("studio-draft", drafts.start(owner=signed_in(request)).pk)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("studio")


@require_POST
@login_required
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    owner = signed_in(request)
    listing = get_object_or_404(queries.teams_of(owner), slug=slug)
    try:
        return redirect("studio-draft", drafts.edit(owner=owner, listing=listing).pk)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("studio")


@require_POST
@login_required
def delete(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(queries.drafts_of(signed_in(request)), pk=draft_id)
    drafts.delete(draft=draft)
    messages.success(request, f"Deleted the draft of {draft.title}.")
    return redirect("studio")


routes = [
    path("studio", studio, name="studio"),
    path("studio/new", new, name="new-team"),
    path("studio/teams/<slug:slug>/edit", edit, name="edit-team"),
    path("studio/drafts/<uuid:draft_id>/delete", delete, name="delete-draft"),
    *editor.routes,
]
