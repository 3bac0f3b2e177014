from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from marketplace.catalog import queries as catalog
from marketplace.web.context import visitor

FRONT_DOOR_TEAM = "software-company"
TEAMS_ON_HOME = 60


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    listings = catalog.visible_to(visitor(request))[:TEAMS_ON_HOME]
    return render(request, "home.html", {"listings": listings, "front_door": FRONT_DOOR_TEAM})


routes = [path("", home, name="home"), path("teams", home, name="browse")]  # PLACEHOLDER
