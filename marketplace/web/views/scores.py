"""One score with the runs behind it, and the leaderboards."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from marketplace.scores import boards, queries, reports
from marketplace.web import plots
from marketplace.web.context import visitor

CASES_PER_PAGE = 100
ENTRIES_PER_PAGE = 50
BOARDS_PER_PAGE = 12
LEADERS = 3


@require_safe
def score(request: HttpRequest, slug: str, score_id: int) -> HttpResponse:
    found = get_object_or_404(queries.readable_by(visitor(request)), pk=score_id, version__listing__slug=slug)
    report = reports.of(found)
    page = Paginator(found.attempts.values_list("case", flat=True), CASES_PER_PAGE).get_page(request.GET.get("page"))
    cases = list(page)
    rows = zip(cases, zip(*(reports.outcomes(each.score, cases) for each in report.columns), strict=True), strict=True)
    return render(request, "scores/score.html", {"score": found, "report": report, "page": page, "rows": list(rows)})


@require_safe
def leaderboards(request: HttpRequest) -> HttpResponse:
    page = Paginator(boards.of_the_store(), BOARDS_PER_PAGE).get_page(request.GET.get("page"))
    cards = [(board, entries[:LEADERS], len(entries)) for board in page if (entries := boards.entries(board))]
    return render(request, "scores/leaderboards.html", {"page": page, "cards": cards})


@require_safe
def leaderboard(request: HttpRequest, suite: str) -> HttpResponse:
    by_model = boards.of_suite(suite)
    board = boards.among(by_model, model=request.GET.get("model", ""))
    if not (board and (entries := boards.entries(board))):
        raise Http404
    page = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    on_page = {each.score.pk for each in page}
    plotted = [each for each in entries if each.score.pk in on_page or each.is_on_frontier or each.is_baseline]
    context = {"board": board, "by_model": by_model, "page": page, "plot": plots.scatter(plotted)}
    return render(request, "scores/leaderboard.html", context)


routes = [
    path("teams/<slug:slug>/scores/<int:score_id>", score, name="score"),
    path("leaderboards", leaderboards, name="leaderboards"),
    path("leaderboards/<slug:suite>", leaderboard, name="leaderboard"),
]
