"""My agents: installing a team, its saved settings, and updates."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.catalog import changes, permissions
from marketplace.catalog.models import Version
from marketplace.catalog.queries import why_not_runnable
from marketplace.installs import queries, services, updates
from marketplace.installs.models import Install
from marketplace.organisations import queries as organisations
from marketplace.pricing.prices import Price
from marketplace.refusals import Refusal
from marketplace.runs.deals import Quote
from marketplace.triggers.queries import triggers_of
from marketplace.web.context import signed_in
from marketplace.web.finding import organisation_in, version_for
from marketplace.web.install_form import InstallForm, saved_in

INSTALLS_PER_PAGE = 24
OVERTAKEN = "This team has changed since you opened the page. Look at what it asks for now, and confirm again."


@require_safe
@login_required
def my_agents(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    page = Paginator(queries.used_by(user), INSTALLS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(each, queries.update_for(user, each), why_not_runnable(user, each.version)) for each in page]
    return render(request, "installs/my_agents.html", {"page": page, "rows": rows})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def install(request: HttpRequest, slug: str) -> HttpResponse:
    user, version = signed_in(request), version_for(request, slug)
    is_posted = request.method == "POST"
    form = InstallForm(version.team, request.POST if is_posted else None)
    if is_posted and request.POST.get("version") != str(version.number):
        form = InstallForm(version.team)
        messages.error(request, OVERTAKEN)
    elif form.is_valid():
        try:
            made = services.install(user=user, version=version, organisation=organisation_in(request), **form.saved())
        except Refusal as refusal:
            form.show(refusal)
        else:
            messages.success(request, f"Version {version.number} of {version.listing.title} is in {made.place}.")
            return redirect("my-agents")
    form.at(Quote(Price.of(version.listing)))
    context = {**_about(version), "form": form, "organisations": organisations.owned_by(user)}
    return render(request, "installs/install.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def agent(request: HttpRequest, install_id: UUID) -> HttpResponse:
    user = signed_in(request)
    is_posted = request.method == "POST"
    found = get_object_or_404(queries.managed_by(user) if is_posted else queries.used_by(user), pk=install_id)
    form = InstallForm(found.version.team, request.POST if is_posted else None, initial=saved_in(found))
    if form.is_valid():
        try:
            services.configure(user=user, install=found, **form.saved())
        except Refusal as refusal:
            form.show(refusal)
        else:
            messages.success(request, "Saved.")
            return redirect("agent", found.pk)
    context = {
        **_about(found.version),
        "install": found,
        "form": form.at(Quote(Price.of(found.listing))),
        "may_manage": _may_manage(request, found),
        "triggers": triggers_of(user).filter(install=found),
        "update": queries.update_for(user, found),
        "why_not": why_not_runnable(user, found.version),
    }
    return render(request, "installs/agent.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def update(request: HttpRequest, install_id: UUID) -> HttpResponse:
    user, error = signed_in(request), ""
    is_posted = request.method == "POST"
    found = get_object_or_404(queries.managed_by(user) if is_posted else queries.used_by(user), pk=install_id)
    if not (version := queries.update_for(user, found)):
        return redirect("agent", found.pk)
    accepted = request.POST.getlist("accept")
    if is_posted and request.POST.get("version") != str(version.number):
        error, accepted = OVERTAKEN, []
    elif is_posted:
        try:
            services.update(user=user, install=found, version=version, accepted=accepted)
        except Refusal as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"{found.listing.title} is now on version {version.number}.")
            return redirect("my-agents")
    context = {
        **_about(version),
        "install": found,
        "changes": changes.between(user, found.version, version),
        "requests": updates.requests(found, version),
        "lost_inputs": updates.lost_inputs(found, version),
        "accepted": accepted,
        "error": error,
        "may_manage": _may_manage(request, found),
    }
    return render(request, "installs/update.html", context, status=400 if error else 200)


@require_POST
@login_required
def uninstall(request: HttpRequest, install_id: UUID) -> HttpResponse:
    found = get_object_or_404(queries.managed_by(signed_in(request)), pk=install_id)
    services.uninstall(user=signed_in(request), install=found)
    messages.success(request, f"Removed {found.version.team.label} from {found.place}. Its runs and memories stay.")
    return redirect("my-agents")


def _about(version: Version) -> dict[str, object]:
    return {"version": version, "listing": version.listing, "permissions": permissions.asked_by(version.team)}


def _may_manage(request: HttpRequest, install: Install) -> bool:
    return queries.managed_by(signed_in(request)).filter(pk=install.pk).exists()


routes = [
    path("agents", my_agents, name="my-agents"),
    path("agents/<uuid:install_id>", agent, name="agent"),
    path("agents/<uuid:install_id>/update", update, name="update-agent"),
    path("agents/<uuid:install_id>/uninstall", uninstall, name="uninstall"),
    path("teams/<slug:slug>/install", install, name="install"),
]
