"""Watching a run, and what is left of it afterwards."""

from typing import NamedTuple
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.events import Checked
from marketplace import links
from marketplace.ledger import queries as ledger
from marketplace.refusals import Refusal
from marketplace.runs import buying, deals, files, inbox, queries, services
from marketplace.runs.models import Run
from marketplace.web import hires, outline, verdicts
from marketplace.web.answer_form import AnswerForm
from marketplace.web.context import signed_in
from marketplace.web.forms import CapForm
from marketplace.web.viewing import Viewing, own_run, shareable

RUNS_PER_PAGE = 25


class Refused(NamedTuple):
    typed: str
    refusal: Refusal


@require_safe
@login_required
def my_runs(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.launched_by(signed_in(request)), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "my_runs.html", {"page": page, "any_live": any(not run.ended_at for run in page)})


@shareable
def watch(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    return run_page(request, viewing, CapForm())


@shareable
def verdict(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    return render(request, "parts/verdict.html", {**viewing.context, "verdict": verdicts.panel(viewing)})


@shareable
def screenshot(request: HttpRequest, viewing: Viewing, seq: int) -> HttpResponse:
    """Named by its place in this run's journal, so no other stored file can be asked for."""
    entry = get_object_or_404(viewing.run.entries, seq=min(seq, queries.MAX_SEQ), type="check")
    picture = viewing.check(Checked.model_validate_json(entry.event)).screenshot
    if picture is None or viewing.run.is_veiled:
        raise Http404
    return HttpResponse(files.read(picture), content_type="image/png", headers={"Content-Security-Policy": "sandbox"})


@require_POST
@login_required
def stop(request: HttpRequest, run_id: UUID) -> HttpResponse:
    try:
        services.stop(run=own_run(request, run_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("run", run_id)


@require_POST
@login_required
def continue_run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, form = own_run(request, run_id), CapForm(request.POST)
    if form.is_valid():
        try:
            return redirect("run", services.continue_run(run=run, **form.request()).pk)
        except Refusal as refusal:
            form.show(refusal)
    return run_page(request, Viewing(run), form)


class PriceForm(forms.Form):
    price_micros = forms.IntegerField(min_value=0)


@require_POST
@login_required
def buy(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, form = own_run(request, run_id), PriceForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal("The request did not say which price you agreed to. Nothing was bought.")
        buying.buy(run=run, **form.cleaned_data)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "The delivery is yours.")
    return redirect("run", run_id)


@require_safe
@login_required
def receipt(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run(request, run_id)
    calls = list(run.calls.all())
    context = {
        "run": run,
        "calls": calls,
        "total_micros": sum(call.charged_micros for call in calls),
        "roles": queries.cost_by_role(run),
        "rates": {(call.model, call.input_rate, call.output_rate): call for call in calls}.values(),
        "hires": hires.rows(run),
        "wages": hires.wages(run),
        "moved": ledger.amounts(run.reference),
    }
    return render(request, "receipt.html", context)


@require_safe
@login_required
def hired_teams(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run(request, run_id)
    return render(request, "parts/hires.html", {"run": run, "hires": hires.rows(run)})


def run_page(request: HttpRequest, viewing: Viewing, form: CapForm, steer: Refused | None = None) -> HttpResponse:
    ended = queries.ending(viewing.run)
    context = {
        **viewing.context,
        "stages": outline.stages(viewing.run.version.team),
        "verdict": verdicts.panel(viewing),
        "form": form,
        "has_files": ended and ended.files and not viewing.run.is_veiled,
    }
    if viewing.run.can_continue and not viewing.is_shared:
        form.at(deals.quote_to_continue(viewing.run))
    if not viewing.is_shared:
        context["hires"] = hires.rows(viewing.run)
    if not (ended or viewing.is_shared or viewing.run.is_measured):
        context |= _people(request, viewing.run)
    status = steer.refusal.http_status if steer else 400 if form.errors else 200
    return render(request, "run.html", context | {"steer": steer}, status=status)


def _people(request: HttpRequest, run: Run) -> dict[str, object]:
    waiting = list(inbox.open_in(run))
    return {
        "answer_forms": [AnswerForm(each) for each in waiting if each.person == run.owner],
        "others_questions": [each for each in waiting if each.person != run.owner],
        "seats": [
            (seat, links.absolute(request, reverse("invitation", args=[seat.token]))) for seat in run.seats.all()
        ],
    }
