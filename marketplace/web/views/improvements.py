"""Starting a search for a better version of a draft, watching it, and taking its result."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.evals.improving import report
from marketplace.catalog import differences
from marketplace.improvements import queries, services
from marketplace.improvements.models import Improvement
from marketplace.measurements import queries as measurements
from marketplace.organisations import queries as organisations
from marketplace.refusals import Refusal
from marketplace.studio import queries as studio
from marketplace.studio import trials
from marketplace.web import progress_curve
from marketplace.web.context import signed_in
from marketplace.web.finding import organisation_in
from marketplace.web.improvement_form import ImprovementForm

ROWS_PER_PAGE = 20


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def start(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    """A GET with the form's fields shows what they would come to."""
    user = signed_in(request)
    draft = get_object_or_404(studio.drafts_of(user), pk=draft_id)
    try:
        team = trials.team_in(draft, revision=draft.revision)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("studio-draft", draft.pk)
    is_order = request.method == "POST"
    form = ImprovementForm(draft, team, request.POST if is_order else request.GET, is_order=is_order)
    if form.is_valid() and is_order:
        try:
            improvement = services.start(draft=draft, organisation=organisation_in(request), **form.order)
        except Refusal as refusal:
            form.show(refusal)
        else:
            return redirect("improvement", improvement.pk)
    context = {"draft": draft, "form": form, "model": measurements.current_model()}
    context |= {"organisations": organisations.joined_by(user)}
    return render(request, "improvements/start.html", context, status=400 if is_order else 200)


@require_safe
@login_required
def listed(request: HttpRequest) -> HttpResponse:
    own = queries.improvements_of(signed_in(request)).defer("record_json")
    page = Paginator(own, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "improvements/list.html", {"page": page})


@require_safe
@login_required
def page(request: HttpRequest, improvement_id: UUID) -> HttpResponse:
    improvement = _own(request, improvement_id)
    record, task = improvement.record, queries.open_task(improvement)
    behind = queries.runs_behind(improvement)
    context: dict[str, Any] = {
        "improvement": improvement,
        "record": record,
        "spent_micros": queries.spent_micros(improvement),
        "task": task,
        "scored": len(measurements.results_in(task.batch)) if task and task.batch else 0,
        "trials": [
            (trial, report.change(trial), report.outcome(record, trial), behind.get(at))
            for at, trial in enumerate(record.trials)
        ],
        "curve": progress_curve.of(record),
        "confirmation": report.confirmation(record),
        "confirming_runs": behind.get(None),
        "difference": differences.between(record.original.text, record.best.text),
        "reason": report.reason(record) if record.verdict else "",
    }
    return render(request, "improvements/improvement.html", context)


@require_POST
@login_required
def stop(request: HttpRequest, improvement_id: UUID) -> HttpResponse:
    services.stop(improvement=_own(request, improvement_id))
    return redirect("improvement", improvement_id)


@require_POST
@login_required
def resume(request: HttpRequest, improvement_id: UUID) -> HttpResponse:
    try:
        services.resume(improvement=_own(request, improvement_id), ends_tuning="confirm" in request.POST)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("improvement", improvement_id)


@require_POST
@login_required
def open_draft(request: HttpRequest, improvement_id: UUID) -> HttpResponse:
    try:
        return redirect("studio-draft", services.open_draft(improvement=_own(request, improvement_id)).pk)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("improvement", improvement_id)


def _own(request: HttpRequest, improvement_id: UUID) -> Improvement:
    return get_object_or_404(queries.improvements_of(signed_in(request)), pk=improvement_id)


routes = [
    path("studio/drafts/<uuid:draft_id>/improve", start, name="improve"),
    path("studio/improvements", listed, name="improvements"),
    path("studio/improvements/<uuid:improvement_id>", page, name="improvement"),
    path("studio/improvements/<uuid:improvement_id>/stop", stop, name="stop-improvement"),
    path("studio/improvements/<uuid:improvement_id>/resume", resume, name="resume-improvement"),
    path("studio/improvements/<uuid:improvement_id>/draft", open_draft, name="improved-draft"),
]
