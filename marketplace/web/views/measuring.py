"""Having a version measured, and following the batch that does it."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.measurements import batches, progress, queries
from marketplace.measurements.models import Batch
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.finding import organisation_in
from marketplace.web.forms import as_typed
from marketplace.web.measuring_forms import Conditions, MeasureForm, ResumeForm

BATCHES_PER_PAGE = 25
CASES_PER_PAGE = 50
SUGGESTED_CAP_MICROS = 5_000_000


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def measure(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    user, version = signed_in(request), _measurable(request, slug, number)
    offered = queries.suites_to_measure(user, version.listing)
    asked = Conditions(offered, request.POST or request.GET)
    chosen = asked.cleaned_data if asked.is_valid() else {"suite": offered.first()}
    quote = batches.quote(version=version, **chosen) if chosen["suite"] else None
    cap = max(quote.each_micros, min(quote.most_micros, SUGGESTED_CAP_MICROS)) if quote else 0
    posted = request.POST if request.method == "POST" else None
    form = MeasureForm(offered, posted, initial={**chosen, "cap": as_typed(cap)})
    if form.is_valid():
        try:
            begun = batches.start(user=user, version=version, organisation=organisation_in(request), **form.arguments())
        except Refusal as refusal:
            form.show(refusal)
        else:
            return redirect("batch", begun.pk)
    context = {
        "version": version,
        "form": form,
        "suite": chosen["suite"],
        "quote": quote,
        "earlier": queries.batches_of(user).filter(measurement__version=version)[:BATCHES_PER_PAGE],
    }
    return render(request, "measuring/measure.html", context, status=400 if form.errors else 200)


@require_safe
@login_required
def all_batches(request: HttpRequest) -> HttpResponse:
    public = queries.batches_of(signed_in(request)).filter(measurement__version__listing__is_scratch=False)
    page = Paginator(public, BATCHES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "measuring/batches.html", {"page": page})


@require_safe
@login_required
def one(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    return _progress_page(request, _own(request, batch_id))


@require_POST
@login_required
def stop(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    batches.stop(batch=_own(request, batch_id))
    return redirect("batch", batch_id)


@require_POST
@login_required
def resume(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    batch, form = _own(request, batch_id), ResumeForm(request.POST)
    if batch.is_private:  # only what started it resumes it, since that has a cap of its own to keep
        raise Http404
    if form.is_valid():
        try:
            batches.resume(batch=batch, **form.arguments())
        except Refusal as refusal:
            form.show(refusal)
        else:
            return redirect("batch", batch_id)
    return _progress_page(request, _own(request, batch_id), form)


def _progress_page(request: HttpRequest, batch: Batch, form: ResumeForm | None = None) -> HttpResponse:
    page = Paginator(batch.cases, CASES_PER_PAGE).get_page(request.GET.get("page"))
    tallies = progress.tallies(batch)
    if form is None and batch.state == Batch.State.STOPPED:
        form = ResumeForm(initial={"cap": as_typed(max(batch.cap_micros, batches.least_to_resume(batch)))})
    context = {
        "batch": batch,
        "version": batch.measurement.version,
        "suite": batch.measurement.suite,
        "spend": queries.spend(batch),
        "tallies": tallies,
        "scored": sum(each.scored for each in tallies),
        "cases": sum(each.cases for each in tallies),
        "page": page,
        "rows": progress.table(batch, tallies, list(page)),
        "form": form,
    }
    return render(request, "measuring/batch.html", context, status=400 if form and form.errors else 200)


def _measurable(request: HttpRequest, slug: str, number: int) -> Version:
    user = signed_in(request)
    listing = get_object_or_404(catalog.reachable_by(user), slug=slug)
    if not queries.may_measure(user, listing):
        raise Http404
    return get_object_or_404(catalog.versions_for(user, listing), number=number)


def _own(request: HttpRequest, batch_id: UUID) -> Batch:
    return get_object_or_404(queries.batches_of(signed_in(request)), pk=batch_id)


routes = [
    path("teams/<slug:slug>/versions/<int:number>/measure", measure, name="measure"),
    path("batches", all_batches, name="batches"),
    path("batches/<uuid:batch_id>", one, name="batch"),
    path("batches/<uuid:batch_id>/stop", stop, name="stop-batch"),
    path("batches/<uuid:batch_id>/resume", resume, name="resume-batch"),
]
