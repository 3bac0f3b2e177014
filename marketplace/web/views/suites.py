"""The suites, and a creator's own. A page shows of a case only what a team is given."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.measurements import queries, suites
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in, visitor
from marketplace.web.measuring_forms import SuiteForm

SUITES_PER_PAGE = 25
CASES_PER_PAGE = 25


@require_safe
def all_suites(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.suites_for(visitor(request)), SUITES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "measuring/suites.html", {"page": page})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def add(request: HttpRequest) -> HttpResponse:
    form = SuiteForm.of(request)
    if form.is_valid():
        try:
            return redirect("suite", suites.add_own(owner=signed_in(request), suite=form.suite()).slug)
        except Refusal as refusal:
            form.show(refusal)
    context = {"form": form, "most": suites.MAX_SUITES_PER_CREATOR}
    return render(request, "measuring/add_suite.html", context, status=400 if form.errors else 200)


@require_safe
def one(request: HttpRequest, suite: str) -> HttpResponse:
    stored = get_object_or_404(queries.suites_seen_by(visitor(request)), slug=suite)
    page = Paginator(queries.briefs(stored), CASES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "measuring/suite.html", {"suite": stored, "page": page})


@require_POST
@login_required
def retire(request: HttpRequest, suite: str) -> HttpResponse:
    stored = get_object_or_404(signed_in(request).suites, slug=suite)
    suites.retire(suite=stored)
    messages.success(request, f"Retired {stored}. Any scores on it stay.")
    return redirect("suites")


routes = [
    path("suites", all_suites, name="suites"),
    path("suites/new", add, name="add-suite"),
    path("suites/<slug:suite>", one, name="suite"),
    path("suites/<slug:suite>/retire", retire, name="retire-suite"),
]
