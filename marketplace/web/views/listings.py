"""A team's page in the store, and the choice of its sample replay."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from marketplace.accounts.models import Profile, User
from marketplace.catalog import lineage, permissions
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.evidence import buyers, samples
from marketplace.evidence.queries import typical
from marketplace.ratings import queries as ratings
from marketplace.refusals import Refusal
from marketplace.runs import deals, uploads
from marketplace.web import content_policy, documents, outline
from marketplace.web.context import signed_in, visitor
from marketplace.web.finding import version_for
from marketplace.web.forms import OrderForm
from marketplace.web.viewing import own_run

RECENT_VERSIONS = 3
RECENT_RATINGS = 3
RUNS_PER_PAGE = 20


@require_safe
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    user, version = visitor(request), version_for(request, slug)
    shown, team = version.listing, version.team
    context = {
        "version": version,
        "listing": shown,
        "team": team,
        "readme": documents.readme(team.readme),
        "stages": outline.stages(team),
        "inputs": list(team.inputs.items()),
        "permissions": permissions.asked_by(team),
        "form": OrderForm(team).at(deals.quote(user, shown)),
        "upload_limits": uploads.LIMITS,
        "typical": typical(version),
        "checked": buyers.checked(version),
        "sample": samples.shown_on(shown),
        "versions": catalog.versions_for(user, shown).defer("template")[:RECENT_VERSIONS],
        "ratings": ratings.of(shown)[:RECENT_RATINGS] if shown.rating_count else [],
        "creator": Profile.objects.filter(user=shown.owner_id).first() if shown.owner_id else None,
        "credits": lineage.credits(user, shown.forked_from),
        "may_fork": not lineage.why_not_forkable(user, version),
        "is_public": bool(shown.offered_id) and shown.visibility == Listing.Visibility.PUBLIC,
    }
    response = render(request, "listing.html", context | (_rights(user, shown) if user else {}))
    return content_policy.with_own_styles(response)  # a README can hold a diagram


def _rights(user: User, shown: Listing) -> dict[str, bool]:
    is_insider = catalog.is_insider(user, shown)
    return {
        "is_insider": is_insider,
        "may_edit": is_insider and not shown.is_scratch and catalog.edited_by(user).filter(pk=shown.pk).exists(),
        "may_choose_sample": samples.may_choose(user, shown),
        "may_rate": not ratings.why_not_rate(user, shown),
    }


@require_safe
@login_required
def sample(request: HttpRequest, slug: str) -> HttpResponse:
    shown = _to_choose_for(request, slug)
    page = Paginator(samples.candidates(signed_in(request), shown), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "listing/choose_sample.html", {"listing": shown, "page": page, "sample": samples.shown_on(shown)}
    )


@require_POST
@login_required
def show_sample(request: HttpRequest, slug: str, run_id: UUID) -> HttpResponse:
    try:
        samples.show(user=signed_in(request), listing=_to_choose_for(request, slug), run=own_run(request, run_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "The listing now shows that run.")
    return redirect("sample", slug)


@require_POST
@login_required
def hide_sample(request: HttpRequest, slug: str) -> HttpResponse:
    samples.hide(user=signed_in(request), listing=_to_choose_for(request, slug))
    messages.success(request, "The listing shows no sample, and the replay's link no longer works.")
    return redirect("sample", slug)


def _to_choose_for(request: HttpRequest, slug: str) -> Listing:
    shown = version_for(request, slug).listing
    if not samples.may_choose(signed_in(request), shown):
        raise Http404
    return shown


routes = [
    path("teams/<slug:slug>", listing, name="listing"),
    path("teams/<slug:slug>/sample", sample, name="sample"),
    path("teams/<slug:slug>/sample/<uuid:run_id>", show_sample, name="show-sample"),
    path("teams/<slug:slug>/sample/hide", hide_sample, name="hide-sample"),
]
