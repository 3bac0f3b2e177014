"""Racing two teams on one goal: choosing the second, the order, and the two runs side by side."""

from contextlib import suppress
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.core.text import printable
from marketplace.catalog import browsing
from marketplace.catalog.queries import reachable_by
from marketplace.evidence.queries import typical
from marketplace.organisations.models import Organisation
from marketplace.races import queries, results, services
from marketplace.races.models import SIDES, Race
from marketplace.refusals import Refusal
from marketplace.runs import deals
from marketplace.web import race_lanes
from marketplace.web.browse_form import MAX_QUERY_CHARS
from marketplace.web.context import signed_in
from marketplace.web.finding import install_in, organisation_in, posted_version, version_for
from marketplace.web.install_form import saved_in
from marketplace.web.race_form import EntrantForm, RaceForm
from marketplace.web.views.teams import DRAFT_GOAL

RIVALS_SHOWN = 24
RACES_PER_PAGE = 25


@require_safe
@login_required
def choose(request: HttpRequest, slug: str) -> HttpResponse:
    user, version = signed_in(request), version_for(request, slug)
    most = RIVALS_SHOWN + 1  # the team itself may be among them
    if words := printable(request.GET.get("q", "")).strip()[:MAX_QUERY_CHARS]:
        found = browsing.cards(browsing.look_up(user=user, words=words)[:most])
    else:
        found = browsing.popular(user=user, most=most)
    rivals = [each for each in found if each.pk != version.listing_id][:RIVALS_SHOWN]
    return render(request, "races/choose.html", {"version": version, "words": words, "rivals": rivals})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def start(request: HttpRequest, slug: str, rival: str) -> HttpResponse:
    if slug == rival:
        return redirect("choose-rival", slug)
    slugs = dict(zip(SIDES, (slug, rival), strict=True))
    if request.method != "POST":
        entrants = {side: _blank_entrant(request, side, each) for side, each in slugs.items()}
        return _order_page(request, RaceForm(entrants, initial={"goal": request.session.get(DRAFT_GOAL, "")}))
    form = RaceForm({side: _posted_entrant(request, side, each) for side, each in slugs.items()}, request.POST)
    if form.is_valid():
        try:
            race = services.start(user=signed_in(request), **form.request(organisation=organisation_in(request)))
        except Refusal as refusal:
            form.show(refusal)
        else:
            request.session.pop(DRAFT_GOAL, None)
            return redirect("race", race.pk)
    return _order_page(request, form)


@require_safe
@login_required
def my_races(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.races_of(signed_in(request)), RACES_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(race, queries.names_of(run.version for run in race.runs), results.result_of(race)) for race in page]
    return render(request, "races/list.html", {"page": page, "rows": rows})


@require_safe
@login_required
def watch(request: HttpRequest, race_id: UUID) -> HttpResponse:
    race = _own_race(request, race_id)
    lanes = race_lanes.lanes(race)
    context = {"race": race, "result": results.result_of(race), "lanes": lanes, "checks": race_lanes.check_rows(lanes)}
    teams = {run.version.listing_id for run in race.runs}
    context["can_repeat"] = reachable_by(signed_in(request)).filter(pk__in=teams).count() == len(teams)
    return render(request, "races/race.html", context)


@require_POST
@login_required
def stop(request: HttpRequest, race_id: UUID) -> HttpResponse:
    services.stop(race=_own_race(request, race_id))
    return redirect("race", race_id)


def _own_race(request: HttpRequest, race_id: UUID) -> Race:
    return get_object_or_404(queries.races_of(signed_in(request)), pk=race_id)


def _blank_entrant(request: HttpRequest, side: str, slug: str) -> EntrantForm:
    if install := install_in(request, slug):
        return EntrantForm(install.version, prefix=side, initial=saved_in(install))
    return EntrantForm(version_for(request, slug), prefix=side)


def _posted_entrant(request: HttpRequest, side: str, slug: str) -> EntrantForm:
    version, is_as_shown = posted_version(request, slug, field=f"{side}-version")
    form = EntrantForm(version, request.POST, prefix=side, files=request.FILES, user=signed_in(request))
    if not is_as_shown:
        form.add_error(None, f"This team is now on version {version.number}. Look at what it asks for, and try again.")
    return form


def _order_page(request: HttpRequest, form: RaceForm) -> HttpResponse:
    payer: Organisation | None = None
    with suppress(Refusal):  # the form says so
        payer = organisation_in(request)
    entrants = [
        each.at(deals.quote(signed_in(request), each.version.listing, payer)) for each in form.entrants.values()
    ]
    names = queries.names_of(each.version for each in entrants)
    context = {
        "form": form,
        "names": names,
        "entrants": [(name, each, typical(each.version)) for name, each in zip(names, entrants, strict=True)],
        "is_needed": any(each.quote.price.needs_checks for each in entrants),
    }
    return render(request, "races/new.html", context, status=400 if form.errors else 200)


routes = [
    path("teams/<slug:slug>/race", choose, name="choose-rival"),
    path("teams/<slug:slug>/race/<slug:rival>", start, name="new-race"),
    path("races", my_races, name="races"),
    path("races/<uuid:race_id>", watch, name="race"),
    path("races/<uuid:race_id>/stop", stop, name="stop-race"),
]
