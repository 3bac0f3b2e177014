"""Publishing a draft, and looking after a team's versions and who may run them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.template import Team
from marketplace.accounts import profiles, standing
from marketplace.accounts.models import User
from marketplace.catalog import changes, lineage, publishing
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.moderation import consent
from marketplace.organisations import queries as organisations
from marketplace.refusals import Refusal
from marketplace.scores import comparisons
from marketplace.studio import publishing as studio
from marketplace.studio.models import Draft
from marketplace.studio.reading import read
from marketplace.web.context import signed_in

VERSIONS_PER_PAGE = 20


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def publish(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    user = signed_in(request)
    draft = get_object_or_404(user.drafts, pk=draft_id)
    reading, notes, refusal = read(draft.text), request.POST.get("notes", ""), None
    warnings = consent.warnings(reading.team, notes) if reading.team else []
    listing = catalog.edited_by(user).filter(pk=draft.listing_id or 0).first()
    comparison = comparisons.to_publish(listing, reading.team.text) if listing and reading.team else None
    if request.method == "POST":
        try:
            _require_consent(request, comparison)
            if warnings and "despite_warnings" not in request.POST:
                raise Refusal("Read these warnings. Mend the draft, or tick the box.", field="warnings")
            version = _publish(request, draft)
        except Refusal as refused:
            refusal = refused
        else:
            _announce(request, version)
            return redirect("manage-listing", version.listing.slug)
    audience = request.POST.get("audience") or (draft.listing.visibility if draft.listing else "private")
    context = {"draft": draft, "reading": reading, "warnings": warnings, "refusal": refusal, **_standing(user)}
    context |= {
        "audience": audience,
        "comparison": comparison,
        "notes": notes,
        "max_notes_chars": studio.MAX_NOTES_CHARS,
    }
    context |= _prospects(user, draft, listing, reading.team) if reading.team else {}
    return render(request, "publishing/publish.html", context, status=refusal.http_status if refusal else 200)


@require_safe
@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    user, listing = signed_in(request), _editable(request, slug)
    versions = listing.versions.order_by("-number").defer("template")
    live = versions.filter(withdrawn_at=None)
    context = {
        "listing": listing,
        "page": Paginator(versions, VERSIONS_PER_PAGE).get_page(request.GET.get("page")),
        "in_review": live.filter(state=Version.State.IN_REVIEW).first(),
        "approved": live.filter(state=Version.State.APPROVED).first(),
        "credits": lineage.credits(user, listing.forked_from),
        "comparison": consent.comparison_of_first_offer(listing),
        **_standing(user),
    }
    return render(request, "publishing/manage.html", context)


@require_POST
@login_required
def set_visibility(request: HttpRequest, slug: str) -> HttpResponse:
    listing, visibility = _editable(request, slug), request.POST.get("visibility", "")
    with _refusal_shown(request):
        if visibility != Listing.Visibility.PRIVATE:
            _require_consent(request, consent.comparison_of_first_offer(listing))
        publishing.set_visibility(user=signed_in(request), listing=listing, visibility=visibility)
        when = "is" if visibility == Listing.Visibility.PRIVATE or listing.offered_id else "will, once approved, be"
        messages.success(request, f"This team {when} {visibility}.")
    return redirect("manage-listing", slug)


@require_POST
@login_required
def submit(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    version = get_object_or_404(_editable(request, slug).versions, number=number)
    with _refusal_shown(request):
        _require_consent(request, comparisons.of_version(version))
        publishing.submit(user=signed_in(request), version=version, visibility=request.POST.get("visibility", ""))
        _announce(request, version)
    return redirect("manage-listing", slug)


@require_POST
@login_required
def withdraw(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    version = get_object_or_404(_editable(request, slug).versions, number=number)
    with _refusal_shown(request):
        publishing.withdraw(user=signed_in(request), version=version)
        messages.success(request, f"Version {number} is withdrawn. Its page, runs and receipts stay.")
    return redirect("manage-listing", slug)


def _publish(request: HttpRequest, draft: Draft) -> Version:
    """`audience` is a visibility, or the id of an organisation."""
    user, audience, revision = signed_in(request), request.POST.get("audience", ""), request.POST.get("revision", "")
    organisation = next((each for each in organisations.joined_by(user) if str(each.pk) == audience), None)
    return studio.publish(
        user=user,
        draft=draft,
        revision=int(revision) if revision.isascii() and revision.isdigit() and len(revision) < 10 else 0,
        visibility=Listing.Visibility.PRIVATE if organisation else audience,
        organisation=organisation,
        notes=request.POST.get("notes", ""),
    )


def _require_consent(request: HttpRequest, comparison: comparisons.Comparison | None) -> None:
    if comparison and comparison.is_worse and "despite_scores" not in request.POST:
        raise Refusal(f"{comparison.headline} To go ahead, tick the box that says so.", field="scores")


def _prospects(user: User, draft: Draft, listing: Listing | None, team: Team) -> dict[str, Any]:
    """What publishing would do. Somebody who has left an organisation is told nothing more of its team."""
    versions = listing.versions.order_by("-number") if listing else Version.objects.none()
    newest, parent = versions.first(), listing.forked_from if listing else draft.forked_from
    approved = versions.filter(state=Version.State.APPROVED, withdrawn_at=None)
    return {
        "listing": listing,
        "newest": newest,
        "approved": approved.first(),
        "changes": newest and changes.between(user, newest, Version(listing=listing, number=0, template=team.text)),
        "was_open": bool((last := approved.first()) and last.team.prompts == "open"),
        "organisations": [] if draft.listing_id else organisations.joined_by(user),
        "credits": lineage.credits(user, parent),
        "share_alike": lineage.share_alike(user, parent),
    }


def _standing(user: User) -> dict[str, Any]:
    return {"is_verified": standing.is_verified(user), "has_profile": profiles.of(user) is not None}


def _announce(request: HttpRequest, version: Version) -> None:
    told = {
        Version.State.IN_REVIEW: "is waiting for an operator's approval. You can already run it yourself",
        Version.State.APPROVED: "already has this text, and is approved",
        Version.State.REJECTED: "already has this text, and was rejected",
    }.get(Version.State(version.state), "is published privately")
    messages.success(request, f"Version {version.number} {told}.")


def _editable(request: HttpRequest, slug: str) -> Listing:
    return get_object_or_404(catalog.edited_by(signed_in(request)), slug=slug, is_scratch=False)


@contextmanager
def _refusal_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


routes = [
    path("studio/drafts/<uuid:draft_id>/publish", publish, name="publish"),
    path("studio/teams/<slug:slug>", manage, name="manage-listing"),
    path("studio/teams/<slug:slug>/visibility", set_visibility, name="set-visibility"),
    path("studio/teams/<slug:slug>/versions/<int:number>/submit", submit, name="submit-version"),
    path("studio/teams/<slug:slug>/versions/<int:number>/withdraw", withdraw, name="withdraw-version"),
]
