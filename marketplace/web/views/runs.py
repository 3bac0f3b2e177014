"""Watching a run, and what is left of it afterwards."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from marketplace.ledger import queries as ledger
from marketplace.refusals import Refusal
from marketplace.runs import files, queries, services
from marketplace.runs.models import Run
from marketplace.web import outline
from marketplace.web.context import signed_in
from marketplace.web.forms import CapForm
from marketplace.web.highlighting import highlighted

RUNS_PER_PAGE = 25


@require_safe
@login_required
def my_runs(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.runs_of(signed_in(request)), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "my_runs.html", {"page": page, "any_live": any(not run.ended_at for run in page)})


@require_safe
@login_required
def watch(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return _run_page(request, _run(request, run_id), CapForm())


@require_POST
@login_required
def stop(request: HttpRequest, run_id: UUID) -> HttpResponse:
    services.stop(run=_run(request, run_id))
    return redirect("run", run_id)


@require_POST
@login_required
def continue_run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, form = _run(request, run_id), CapForm(request.POST)
    if form.is_valid():
        try:
            return redirect("run", services.continue_run(run=run, **form.request()).pk)
        except Refusal as refusal:
            form.show(refusal)
    return _run_page(request, run, form)


@require_safe
@login_required
def browse(request: HttpRequest, run_id: UUID, path: str = "") -> HttpResponse:
    run = _run(request, run_id)
    delivered = queries.files(run)
    path = path or next(iter(delivered), "")
    if path and path not in delivered:
        raise Http404
    source = highlighted(path, files.read(delivered[path])) if path else ""
    return render(request, "files.html", {"run": run, "files": delivered.items(), "path": path, "source": source})


@require_safe
@login_required
def download(request: HttpRequest, run_id: UUID) -> HttpResponse:
    return files.download(_run(request, run_id))


@require_safe
@login_required
def receipt(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = _run(request, run_id)
    calls = list(run.calls.all())
    context = {
        "run": run,
        "calls": calls,
        "total_micros": sum(call.charged_micros for call in calls),
        "rates": {(call.model, call.input_rate, call.output_rate): call for call in calls}.values(),
        "moved": ledger.amounts(run.reference),
    }
    return render(request, "receipt.html", context)


def _run(request: HttpRequest, run_id: UUID) -> Run:
    return get_object_or_404(queries.runs_of(signed_in(request)), pk=run_id)


def _run_page(request: HttpRequest, run: Run, form: CapForm) -> HttpResponse:
    ended = queries.ending(run)
    context = {"run": run, "stages": outline.stages(run.version.team), "form": form, "has_files": ended and ended.files}
    return render(request, "run.html", context, status=400 if form.errors else 200)
