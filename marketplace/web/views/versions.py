"""A team's history, one version of it, and forking that."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_http_methods, require_safe

from agents_runtime.core.text import printable
from marketplace.catalog import changes, lineage
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.pricing import proceeds
from marketplace.refusals import Refusal
from marketplace.studio import forks
from marketplace.web.context import signed_in, visitor
from marketplace.web.highlighting import highlighted
from marketplace.web.sources import MAX_SHOWN_LINES

VERSIONS_PER_PAGE = 20


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    user, listing = visitor(request), _listing(request, slug)
    versions = catalog.versions_for(user, listing).defer("template")
    page = Paginator(versions, VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "credits": lineage.credits(user, listing.forked_from), **_about(request, listing)}
    return render(request, "versions/history.html", context)


@require_safe
def one_version(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    user, version = visitor(request), _version(request, slug, number)
    before = catalog.versions_for(user, version.listing).filter(number__lt=number).first()
    context = {
        "version": version,
        "changes": changes.between(user, before, version),
        "credits": lineage.credits(user, version.listing.forked_from),
        "why_not_forkable": lineage.why_not_forkable(user, version),
        **_about(request, version.listing),
    }
    if catalog.may_read_prompts(user, version):
        lines = highlighted(printable(version.template), "yaml").removesuffix("\n").split("\n")
        context |= {"lines": list(map(mark_safe, lines[:MAX_SHOWN_LINES])), "is_cut": len(lines) > MAX_SHOWN_LINES}
    return render(request, "versions/version.html", context)


@require_safe
def source(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    """The very bytes that were hashed."""
    version = _version(request, slug, number)
    if not catalog.may_read_prompts(visitor(request), version):
        raise Http404
    saved_as = content_disposition_header(as_attachment=True, filename=f"{version.listing.name}-v{number}.yaml")
    headers = {"Content-Disposition": saved_as}
    return HttpResponse(version.template.encode(), content_type="application/yaml; charset=utf-8", headers=headers)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def fork(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    user, version, refusal = signed_in(request), _version(request, slug, number), None
    if request.method == "POST":
        typed = request.POST.get("royalty", "")
        seen = int(typed) if typed.isascii() and typed.isdigit() and len(typed) < 10 else 0
        try:
            return redirect("studio-draft", forks.fork(user=user, version=version, royalty_seen_bps=seen).pk)
        except Refusal as refused:
            refusal = refused
    context = {
        "version": version,
        "why_not": lineage.why_not_forkable(user, version),
        "refusal": refusal,
        "royalty_bps": proceeds.royalty_asked(user, version),
        "royalties_bps": proceeds.royalties_of_a_fork_bps(user, version),
        "credits": lineage.credits(user, version),
        "share_alike": lineage.share_alike(user, version),
        **_about(request, version.listing),
    }
    return render(request, "versions/fork.html", context, status=refusal.http_status if refusal else 200)


def _about(request: HttpRequest, listing: Listing) -> dict[str, object]:
    user = visitor(request)
    return {
        "listing": listing,
        "has_page": bool(listing.offered_id) or catalog.is_insider(user, listing),
        "may_edit": bool(user and catalog.edited_by(user).filter(pk=listing.pk).exists()),
    }


def _listing(request: HttpRequest, slug: str) -> Listing:
    return get_object_or_404(catalog.with_history_for(visitor(request)), slug=slug, is_scratch=False)


def _version(request: HttpRequest, slug: str, number: int) -> Version:
    return get_object_or_404(catalog.versions_for(visitor(request), _listing(request, slug)), number=number)


routes = [
    path("teams/<slug:slug>/versions", history, name="versions"),
    path("teams/<slug:slug>/versions/<int:number>", one_version, name="version"),
    path("teams/<slug:slug>/versions/<int:number>/source", source, name="version-source"),
    path("teams/<slug:slug>/versions/<int:number>/fork", fork, name="fork-team"),
]
