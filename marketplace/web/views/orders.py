"""Going on from a run: a change, a fork or another try."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_safe

from agents_runtime.core.keys import is_within
from agents_runtime.core.text import clip, printable
from agents_runtime.engine import checks, forks
from agents_runtime.engine.order import Order
from marketplace.catalog import permissions
from marketplace.installs.queries import version_to_change
from marketplace.refusals import Refusal
from marketplace.runs import deals, paying, queries, services
from marketplace.runs.models import Run
from marketplace.runs.orders import first_attempt, order_of
from marketplace.web.forms import ForkForm, OrderForm, filled_from
from marketplace.web.viewing import own_run
from marketplace.web.views import checks as check_views

REPLIES_SHOWN = 5
REPLY_CHARS_SHOWN = 6_000


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def change(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run(request, run_id)
    if run.is_veiled:
        return _withheld(request, run)
    version, earlier = version_to_change(run), order_of(run)
    team = version.team
    if request.method != "POST":
        form = OrderForm(team, initial=_change_begins_with(earlier, run_in_query(request, "again")))
    elif (form := OrderForm(team, request.POST, files=request.FILES, user=run.owner)).is_valid():
        try:
            if request.POST.get("version", str(version.number)) != str(version.number):
                raise Refusal(f"This team is now on version {version.number}. Look at what it asks for, and try again.")
            return redirect("run", services.change(run=run, version=version, **form.request()).pk)
        except Refusal as refusal:
            form.show(refusal)
    kept = earlier.acceptance
    context = {
        "run": run,
        "version": version,
        "new_permissions": permissions.added(before=run.version.team, after=team),
        "form": form.at(deals.quote(run.owner, version.listing, paying.organisation_of(run))),
        "file_count": len(queries.files(run)) if run.ended_at else 0,
        "check_count": len(kept.rows) + len(kept.commands) + len(kept.tests),
    }
    return render(request, "change.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def fork(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = own_run(request, run_id)
    if run.is_veiled:
        return _withheld(request, run)
    if request.method != "POST":
        form = ForkForm(initial={"step": request.GET.get("step", "")})
    elif (form := ForkForm(request.POST)).is_valid():
        try:
            return redirect("run", services.fork(run=run, **form.request()).pk)
        except Refusal as refusal:
            form.show(refusal)
    entries = queries.entries(run)
    steps = forks.forkable_steps(entries)
    wanted = form["step"].value() or ""  # a link may name one round of a step
    chosen = max(
        (each for each in steps if is_within(wanted, each.step)), key=lambda each: len(each.step), default=None
    )
    replies = forks.replies_of(entries, chosen.step) if chosen else []
    context = {
        "run": run,
        "form": form.at(deals.quote(run.owner, run.version.listing, paying.organisation_of(run))),
        "steps": steps,
        "chosen": chosen,
        "replies": [(each, printable(clip(each.text, REPLY_CHARS_SHOWN))) for each in replies[-REPLIES_SHOWN:]],
        "reply_count": len(replies),
    }
    return render(request, "fork.html", context, status=400 if form.errors else 200)


@require_safe
@login_required
def again(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Leads to the form that the run came from, filled in as it was."""
    first = first_attempt(own_run(request, run_id))
    name, argument = ("change", first.parent_id) if first.parent_id else ("launch", first.version.listing.slug)
    return redirect(reverse(name, args=[argument], query={"again": str(run_id)}))


def run_in_query(request: HttpRequest, name: str) -> Run | None:
    try:
        run = own_run(request, request.GET[name]) if name in request.GET else None
    except ValidationError as error:
        raise Http404 from error
    return None if run and run.has_veiled_employer else run  # its order is in that employer's words


def _withheld(request: HttpRequest, run: Run) -> HttpResponse:
    messages.error(request, "A change or a fork starts from this run's work, which is withheld until its fee is paid.")
    return redirect("run", run.pk)


def _change_begins_with(earlier: Order, tried: Run | None) -> dict[str, Any]:
    if tried is None:
        return {"inputs": earlier.inputs, "attended": earlier.terms.attended}
    order = order_of(tried)
    if order.terms.keep_old_tests:  # those are added again, unless the buyer now says otherwise
        own = checks.without(order.terms.checks, earlier.acceptance)
        order = replace(order, terms=order.terms.model_copy(update={"checks": own}))
    return filled_from(order, tried.cap_micros)


routes = [
    path("runs/<uuid:run_id>/change", change, name="change"),
    path("runs/<uuid:run_id>/fork", fork, name="fork"),
    path("runs/<uuid:run_id>/again", again, name="again"),
    *check_views.routes,
]
