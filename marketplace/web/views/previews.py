"""Using a delivery from its run's page."""

import zlib
from dataclasses import asdict
from typing import Any
from uuid import UUID

from asgiref.sync import sync_to_async
from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.text import printable
from agents_runtime.sandbox.lease import Busy
from marketplace.previews import deliveries, examples, servers, trials
from marketplace.previews.deliveries import Delivery
from marketplace.previews.origins import preview_url
from marketplace.previews.visits import SANDBOX_FLAGS
from marketplace.runs.models import Run
from marketplace.web import content_policy
from marketplace.web.trial_form import TrialForm
from marketplace.web.viewing import own_run


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
async def try_it(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, delivery = await sync_to_async(_delivery)(request, run_id)
    if request.method != "POST" or delivery.shape is None or delivery.shape.kind != "command":
        return await sync_to_async(_tab)(request, run, delivery)
    form, status = TrialForm(delivery.shape, data=request.POST), 400
    shown: dict[str, Any] = {"form": form}
    if form.is_valid():
        await sync_to_async(_return_connection)()
        try:
            result = await trials.run(delivery, **form.cleaned_data)
        except (Busy, Unavailable) as error:
            form.add_error(None, str(error))
            status = 429 if isinstance(error, Busy) else 503
        else:
            stdout, stderr = (printable(each.decode(errors="replace")) for each in (result.stdout, result.stderr))
            shown, status = {**shown, "result": result, "stdout": stdout, "stderr": stderr}, 200
    return await sync_to_async(_tab)(request, run, delivery, status, **shown)


@require_safe
@login_required
def server_state(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run, delivery = _delivery(request, run_id)
    state = _server_state(delivery)
    if request.GET.get("seen") == state["version"]:
        return HttpResponse(status=204)  # so the output keeps its scroll position and selection
    return render(request, "previews/server_state.html", {"run": run, **state})


@require_POST
@login_required
def restart_server(request: HttpRequest, run_id: UUID) -> HttpResponse:
    servers.reset(own_run(request, run_id).pk)
    return redirect("try", run_id)


def _delivery(request: HttpRequest, run_id: UUID) -> tuple[Run, Delivery]:
    run = own_run(request, run_id)
    return run, deliveries.of(run)


def _return_connection() -> None:
    """Django would keep it until the request ends, and the pool is smaller than the number of trials."""
    if not connection.in_atomic_block:
        connection.close()


def _tab(request: HttpRequest, run: Run, delivery: Delivery, status: int = 200, **shown: Any) -> HttpResponse:
    shape = delivery.shape
    context = {"run": run, "shape": shape, "has_files": bool(delivery.files)}
    if shape is None:
        return render(request, "previews/nothing.html", context)
    if shape.kind == "command":
        offered = examples.offered(delivery.files, shape)
        by_number = {str(number): asdict(example) for number, example in enumerate(offered, 1)}
        form = TrialForm(shape, initial=by_number.get(request.GET.get("example", "1")))
        box = {"examples": offered, "form": form, "limits": trials.LIMITS, **shown}
        return render(request, "previews/command.html", context | box, status=status)
    url = preview_url(run, request)
    frame = {"url": url, "sandbox_flags": SANDBOX_FLAGS, **(_server_state(delivery) if shape.kind == "server" else {})}
    return content_policy.with_frame(render(request, "previews/frame.html", context | frame), url)


def _server_state(delivery: Delivery) -> dict[str, Any]:
    server, limits = servers.latest(delivery.run_id), servers.limits()
    state = server and {
        "ending": server.lease.ending,
        "is_listening": server.lease.is_listening,
        "is_outdated": server.manifest != delivery.files.manifest,
        "output": server.lease.output,
    }
    return {
        "server": state,
        "version": str(zlib.crc32(repr(state).encode())),
        "idle": _duration(limits.idle_s),
        "lifetime": _duration(limits.lifetime_s),
        "servers_per_user": servers.PER_USER,
    }


def _duration(seconds: float) -> str:
    return f"{seconds:g} s" if seconds % 60 else f"{seconds / 60:g} min"


routes = [
    path("runs/<uuid:run_id>/try", try_it, name="try"),
    path("runs/<uuid:run_id>/try/server", server_state, name="try-server"),
    path("runs/<uuid:run_id>/try/restart", restart_server, name="try-restart"),
]
