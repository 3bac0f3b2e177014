"""How a creator's teams are doing."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_safe

from agents_runtime.core.text import printable
from marketplace.catalog.models import Listing
from marketplace.evidence import activity, failures, spreadsheet
from marketplace.web import charts
from marketplace.web.context import signed_in

DEFAULT_DAYS = 30
TEAMS_PER_PAGE = 20

_RUNS = charts.Series("Succeeded", "good"), charts.Series("Did not succeed", "bad"), charts.Series("Under way", "open")
_INSTALLS = (charts.Series("Installs", "live"),)


@require_safe
@login_required
def dashboard(request: HttpRequest) -> HttpResponse:
    chosen, found = _asked_for(request)
    teams = list(activity.teams_of(signed_in(request)).only("slug", "title", "rating_count", "rating_total"))
    total, by_day, by_listing = found.total, found.by_day, found.by_listing
    rows = sorted(((team, by_listing[team.pk]) for team in teams), key=lambda row: -row[1].runs)
    context = {
        "teams": teams,
        "chosen": chosen,
        "periods": activity.PERIODS_IN_DAYS,
        "days": len(found.days),
        "total": total,
        "runs": charts.stacked(_RUNS, {day: (its.succeeded, its.failed, its.under_way) for day, its in by_day.items()}),
        "installs": charts.stacked(_INSTALLS, {day: (its.installs,) for day, its in by_day.items()}),
        "failures": [(failures.WORDS[reason], count) for reason, count in total.failures.most_common()],
        "page": Paginator(rows, TEAMS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "dashboard/page.html", context)


@require_safe
@login_required
def download(request: HttpRequest) -> HttpResponse:
    _, found = _asked_for(request)
    text = spreadsheet.as_csv(found, activity.teams_of(signed_in(request)).only("slug", "title"))
    headers = {"Content-Disposition": f'attachment; filename="activity-{found.days[0]}-to-{found.days[-1]}.csv"'}
    return HttpResponse(text, content_type="text/csv; charset=utf-8", headers=headers)


def _asked_for(request: HttpRequest) -> tuple[Listing | None, activity.Activity]:
    user, slug = signed_in(request), printable(request.GET.get("team", ""))
    chosen = get_object_or_404(activity.teams_of(user), slug=slug) if slug else None
    days = next((each for each in activity.PERIODS_IN_DAYS if str(each) == request.GET.get("days")), DEFAULT_DAYS)
    return chosen, activity.of(user, listing=chosen, days=days, today=timezone.now().date())


routes = [
    path("studio/dashboard", dashboard, name="dashboard"),
    path("studio/dashboard.csv", download, name="dashboard-csv"),
]
