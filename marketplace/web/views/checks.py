"""The pieces of the launch form that htmx fetches: one more check, and checks drafted from the goal."""

import hashlib
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from marketplace.refusals import Refusal
from marketplace.runs import drafts
from marketplace.web import check_fields
from marketplace.web.context import signed_in
from marketplace.web.forms import CapForm


@require_safe
def blank(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in check_fields.PARTS:
        raise Http404
    return render(request, "parts/check_fields.html", {"check": check_fields.Typed(kind), "is_new": True})


@require_safe
def nothing(request: HttpRequest) -> HttpResponse:
    """What takes the place of a check that is removed."""
    return HttpResponse()


@require_POST
@login_required
def start_draft(request: HttpRequest) -> HttpResponse:
    goal, nonce = request.POST.get("goal", ""), request.POST.get("draft_nonce")
    key = hashlib.sha256(ascii(("draft", nonce, goal)).encode()).hexdigest() if nonce else ""
    try:
        return _draft_part(request, draft_id=drafts.start(user=signed_in(request), goal=goal, idempotency_key=key).pk)
    except Refusal as refusal:
        return _draft_part(request, draft_error=str(refusal))


@require_safe
@login_required
def draft(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    run = get_object_or_404(drafts.drafts_of(signed_in(request)), pk=draft_id)
    if not run.ended_at:
        return HttpResponse(status=204)  # so the page keeps what it has, and asks again
    proposed = [check_fields.of_row(row, is_drafted=True) for row in drafts.proposed_rows(run)]
    return _draft_part(request, drafted=run, proposed=proposed)


def _draft_part(request: HttpRequest, **context: object) -> HttpResponse:
    fresh = {"draft_cap_micros": drafts.CAP_MICROS, "draft_nonce": CapForm()["nonce"].value()}
    return render(request, "parts/draft.html", fresh | context)


routes = [
    path("checks/new/<str:kind>", blank, name="blank-check"),
    path("checks/none", nothing, name="no-check"),
    path("checks/drafts", start_draft, name="start-draft"),
    path("checks/drafts/<uuid:draft_id>", draft, name="check-draft"),
]
