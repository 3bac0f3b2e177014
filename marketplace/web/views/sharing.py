"""Turning a run's replay on and off, and the events that it plays."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from marketplace import links
from marketplace.refusals import Refusal
from marketplace.runs import queries, sharing
from marketplace.web.viewing import Viewing, number_in, own_run, shareable


@require_http_methods(["GET", "POST"])
@login_required
def share(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run(request, run_id)
    if request.method == "GET":
        link = run.share_token and links.absolute(request, Viewing(run, is_shared=True).url("run"))
        return render(request, "share.html", {"run": run, "link": link})
    try:
        sharing.share(run=run)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("share", run_id)


@require_POST
@login_required
def unshare(request: HttpRequest, run_id: UUID) -> HttpResponse:
    sharing.unshare(run=own_run(request, run_id))
    messages.success(request, "The link no longer works.")
    return redirect("share", run_id)


@shareable
def events(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    page = queries.events(viewing.run.pk, after=number_in(request, "after") or 0)
    has_more = page and page[-1]["seq"] < viewing.run.last_seq
    following = f"{request.path}?after={page[-1]['seq']}" if has_more else None
    return JsonResponse({"results": list(filter(None, map(sharing.public_event, page))), "next": following})
