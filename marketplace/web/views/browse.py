"""Finding a team."""

import dataclasses

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_safe

from agents_runtime.core.text import printable
from marketplace.catalog import browsing
from marketplace.scores import boards
from marketplace.search import embedder
from marketplace.web.browse_form import BrowseForm
from marketplace.web.context import visitor
from marketplace.web.views import crawlers
from marketplace.web.views.teams import DRAFT_GOAL, MAX_DRAFT_CHARS

FRONT_DOOR_TEAM = "software-company"
TEAMS_ON_HOME = 24
TEAMS_PER_PAGE = 12
MAX_BROWSED = 120_000


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    embedder.if_ready()  # starts to load it, in time for the first search
    listings = browsing.popular(user=visitor(request), most=TEAMS_ON_HOME)
    return render(request, "home.html", {"listings": listings, "front_door": FRONT_DOOR_TEAM})


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    embedder.if_ready()
    form = BrowseForm(request.GET)
    wanted = form.wanted()
    offered = boards.of_the_store() if wanted.sort == browsing.Sort.SCORE else []
    board = form.board_among(offered) if wanted.sort == browsing.Sort.SCORE else None
    scores = boards.standings(board) if board else {}
    wanted = dataclasses.replace(wanted, by_score=list(scores))
    asked = Paginator(range(MAX_BROWSED), TEAMS_PER_PAGE).get_page(request.GET.get("page"))
    results = browsing.browse(user=visitor(request), wanted=wanted, most=asked.end_index())
    page = Paginator(range(min(results.total, MAX_BROWSED)), TEAMS_PER_PAGE).get_page(asked.number)
    context = {
        "form": form,
        "selects": [form["price"], form["rating"], form["sort"]],
        "wanted": wanted,
        "boards": offered,
        "board": board,
        "scores": scores,
        "corrected": list(results.corrected.items()),
        "results": results,
        "page": page,
        "listings": browsing.cards([results.ids[at] for at in page if at < len(results.ids)]),
        "in_all_categories": sum(results.categories.values()),
        "is_filtered": bool(
            wanted.category or wanted.tags or wanted.without or wanted.max_cost_micros or wanted.min_stars
        ),
        # Each tag, with the tags that its link leads to.
        "chosen_tags": [(tag, [each for each in wanted.tags if each != tag]) for tag in wanted.tags],
        "other_tags": [(tag, [*wanted.tags, tag]) for tag in results.tags],
    }
    return render(request, "browse.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
def suggest(request: HttpRequest) -> HttpResponse:
    """The job is kept as the draft of a goal: it can be too long, and too private, for an address."""
    if request.method == "POST":
        request.session[DRAFT_GOAL] = printable(request.POST.get("goal", "")[:MAX_DRAFT_CHARS])
        return redirect("suggest")
    job = request.session.get(DRAFT_GOAL, "").strip()
    listings = browsing.suggest(user=visitor(request), job=job)
    return render(request, "suggest.html", {"job": job, "listings": listings, "front_door": FRONT_DOOR_TEAM})


routes = [
    path("", home, name="home"),
    path("teams", browse, name="browse"),
    path("suggest", suggest, name="suggest"),
    *crawlers.routes,
]
