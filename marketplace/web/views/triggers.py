"""Adding a trigger to an install, and what it has done."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace import links
from marketplace.installs.models import Install
from marketplace.installs.queries import used_by
from marketplace.refusals import Refusal
from marketplace.triggers import firing, queries, schedules, services
from marketplace.triggers.models import Trigger
from marketplace.web.context import signed_in
from marketplace.web.trigger_form import TriggerForm

FIRINGS_PER_PAGE = 25


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def add(request: HttpRequest, install_id: UUID, is_scheduled: bool) -> HttpResponse:
    """A new address is in the answer itself. After a redirect it would have had to be kept somewhere."""
    user = signed_in(request)
    install = get_object_or_404(used_by(user), pk=install_id)
    form = TriggerForm(install, request.POST if request.method == "POST" else None, is_scheduled=is_scheduled)
    if form.is_valid():
        try:
            made, secret = services.add(user=user, install=install, now=timezone.now(), **form.arguments())
        except Refusal as refusal:
            form.show(refusal)
        else:
            return _page(request, made, secret) if secret else redirect("trigger", made.pk)
    return _form_page(request, install, form)


@require_safe
@login_required
def one(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    return _page(request, _own(request, trigger_id))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    trigger, posted = _own(request, trigger_id), request.POST if request.method == "POST" else None
    form = TriggerForm(trigger.install, posted, is_scheduled=bool(trigger.schedule), of=trigger)
    if form.is_valid():
        try:
            services.change(trigger=trigger, now=timezone.now(), **form.arguments())
        except Refusal as refusal:
            form.show(refusal)
        else:
            return redirect("trigger", trigger_id)
    return _form_page(request, trigger.install, form, trigger)


@require_POST
@login_required
def pause(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    services.pause(trigger=_own(request, trigger_id))
    return redirect("trigger", trigger_id)


@require_POST
@login_required
def resume(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    services.resume(trigger=_own(request, trigger_id), now=timezone.now())
    return redirect("trigger", trigger_id)


@never_cache
@require_POST
@login_required
def renew(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    trigger = _own(request, trigger_id)
    try:
        return _page(request, trigger, services.renew_address(trigger=trigger))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("trigger", trigger_id)


@require_POST
@login_required
def delete(request: HttpRequest, trigger_id: UUID) -> HttpResponse:
    services.remove(trigger=(trigger := _own(request, trigger_id)))
    messages.success(request, f"Deleted {trigger.name}. Its runs stay.")
    return redirect("agent", trigger.install_id)


def _own(request: HttpRequest, trigger_id: UUID) -> Trigger:
    return get_object_or_404(queries.triggers_of(signed_in(request)), pk=trigger_id)


def _form_page(request: HttpRequest, install: Install, form: TriggerForm, of: Trigger | None = None) -> HttpResponse:
    context = {"install": install, "form": form, "trigger": of, "zones": schedules.zones().values()}
    context["max_failures"] = firing.MAX_FAILURES
    return render(request, "triggers/form.html", context, status=400 if form.errors else 200)


def _page(request: HttpRequest, trigger: Trigger, secret: str = "") -> HttpResponse:
    context = {
        "trigger": trigger,
        "address": secret and links.absolute(request, reverse("hook", args=[secret])),
        "in_words": trigger.schedule and schedules.in_words(trigger.schedule),
        "used_micros": queries.used_micros(trigger, now=timezone.now()),
        "page": Paginator(queries.firings_of(trigger), FIRINGS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "triggers/trigger.html", context)


routes = [
    path("agents/<uuid:install_id>/schedule", add, {"is_scheduled": True}, name="new-schedule"),
    path("agents/<uuid:install_id>/inbound", add, {"is_scheduled": False}, name="new-address"),
    path("triggers/<uuid:trigger_id>", one, name="trigger"),
    path("triggers/<uuid:trigger_id>/edit", edit, name="edit-trigger"),
    path("triggers/<uuid:trigger_id>/pause", pause, name="pause-trigger"),
    path("triggers/<uuid:trigger_id>/resume", resume, name="resume-trigger"),
    path("triggers/<uuid:trigger_id>/address", renew, name="renew-trigger"),
    path("triggers/<uuid:trigger_id>/delete", delete, name="delete-trigger"),
]
