"""Finding a team and launching it."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe

from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.refusals import Refusal
from marketplace.runs import services
from marketplace.web import outline
from marketplace.web.context import signed_in, visitor
from marketplace.web.forms import LaunchForm

FRONT_DOOR_TEAM = "software-company"
TEAMS_ON_HOME = 30
DRAFT_GOAL = "draft_goal"
MAX_DRAFT_CHARS = 100_000  # far above the limit on a goal, so one that is too long can be shortened by its writer


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    versions = catalog.latest_versions(user=visitor(request))[:TEAMS_ON_HOME]
    return render(request, "home.html", {"versions": versions, "front_door": FRONT_DOOR_TEAM})


@require_safe
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    return _team_page(request, "listing.html", _version(request, slug), LaunchForm())


@require_POST
def draft(request: HttpRequest, slug: str) -> HttpResponse:
    """Keeps a goal through signing in. It can be too long for an address."""
    request.session[DRAFT_GOAL] = request.POST.get("goal", "")[:MAX_DRAFT_CHARS]
    return redirect("launch", slug)


@require_http_methods(["GET", "POST"])
@login_required
def launch(request: HttpRequest, slug: str) -> HttpResponse:
    version = _version(request, slug)
    if request.method == "GET":
        initial = {"goal": request.session.get(DRAFT_GOAL, "")}
        return _team_page(request, "launch.html", version, LaunchForm(initial=initial))
    form = LaunchForm(request.POST)
    if form.is_valid():
        try:
            run = services.launch(user=signed_in(request), version=version, **form.request())
        except Refusal as refusal:
            form.show(refusal)
        else:
            request.session.pop(DRAFT_GOAL, None)
            return redirect("run", run.pk)
    return _team_page(request, "launch.html", version, form)


@require_GET
def model_state(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/model_state.html", {"was_preparing": True})


def _version(request: HttpRequest, slug: str) -> Version:
    try:
        return catalog.latest_version(user=visitor(request), slug=slug)
    except Version.DoesNotExist as error:
        raise Http404 from error


def _team_page(request: HttpRequest, template: str, version: Version, form: LaunchForm) -> HttpResponse:
    context = {"version": version, "listing": version.listing, "stages": outline.stages(version.team), "form": form}
    return render(request, template, context, status=400 if form.errors else 200)
