"""The suites that every creator can measure on."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents_runtime.core.text import printable
from marketplace.measurements import queries
from marketplace.moderation import suites
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.measuring_forms import SuiteForm
from marketplace.web.views.operator.console import page_of


def overview(request: HttpRequest) -> HttpResponse:
    offered = queries.suites_for(None)
    if "retire" in request.POST:
        suite = get_object_or_404(offered, slug=printable(request.POST["retire"]))
        try:
            suites.retire(operator=signed_in(request), suite=suite)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"Retired {suite}. Any scores on it stay.")
        return redirect("operator-suites")
    form = SuiteForm.of(request)
    if form.is_valid():
        added = suites.add(operator=signed_in(request), suite=form.suite())
        messages.success(request, f"Every creator can now measure on {added}.")
        return redirect("operator-suites")
    context = {"form": form, "page": page_of(request, offered)}
    return render(request, "operator/suites.html", context, status=400 if form.errors else 200)
