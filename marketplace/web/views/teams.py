"""Launching a team."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from agents_runtime.workspace.archive import MAX_ZIP_BYTES
from marketplace.catalog.models import Version
from marketplace.refusals import Refusal
from marketplace.runs import services, uploads
from marketplace.runs.models import Upload
from marketplace.runs.orders import first_attempt, order_of
from marketplace.web import outline
from marketplace.web.context import signed_in
from marketplace.web.finding import version_for
from marketplace.web.forms import OrderForm, filled_from
from marketplace.web.views.orders import run_in_query

DRAFT_GOAL = "draft_goal"
MAX_DRAFT_CHARS = 100_000  # far above the limit on a goal, so one that is too long can be shortened by its writer


@require_POST
def draft(request: HttpRequest, slug: str) -> HttpResponse:
    """Keeps a goal through signing in. It can be too long for an address."""
    request.session[DRAFT_GOAL] = request.POST.get("goal", "")[:MAX_DRAFT_CHARS]
    return redirect("launch", slug)


@require_http_methods(["GET", "POST"])
@login_required
def launch(request: HttpRequest, slug: str) -> HttpResponse:
    version = version_for(request, slug)
    if request.method == "GET":
        if earlier := run_in_query(request, "again"):
            form = OrderForm(version.team, initial=filled_from(order_of(earlier)))
            return _team_page(request, "launch.html", version, form, upload=first_attempt(earlier).upload)
        example = version.team.example if "example" in request.GET else None
        initial = example.model_dump() if example else {"goal": request.session.get(DRAFT_GOAL, "")}
        return _team_page(request, "launch.html", version, OrderForm(version.team, initial=initial))

    form = OrderForm(version.team, request.POST, files=request.FILES, user=signed_in(request))
    upload, upload_error = None, ""
    try:
        upload = _upload(request)
    except Refusal as refusal:
        upload_error = str(refusal)
    if "upload_only" in request.POST:
        return _team_page(request, "parts/upload_field.html", version, OrderForm(version.team), upload, upload_error)
    if form.is_valid() and not upload_error:
        try:
            run = services.launch(user=signed_in(request), version=version, **form.request(upload=upload))
        except Refusal as refusal:
            form.show(refusal)
        else:
            request.session.pop(DRAFT_GOAL, None)
            return redirect("run", run.pk)
    return _team_page(request, "launch.html", version, form, upload, upload_error)


@require_GET
def model_state(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/model_state.html", {"was_preparing": True})


def _upload(request: HttpRequest) -> Upload | None:
    """The zip in this request, or else the one that an earlier request brought."""
    user = signed_in(request)
    if file := request.FILES.get("zip"):
        return uploads.save(user=user, data=file.read(MAX_ZIP_BYTES + 1), name=file.name or "")
    try:
        return user.uploads.get(pk=request.POST["upload"]) if request.POST.get("upload") else None
    except (Upload.DoesNotExist, ValidationError) as error:
        raise Refusal("That upload is not one of yours. Choose the file again.") from error


def _team_page(
    request: HttpRequest,
    template: str,
    version: Version,
    form: OrderForm,
    upload: Upload | None = None,
    upload_error: str = "",
) -> HttpResponse:
    context = {"version": version, "listing": version.listing, "stages": outline.stages(version.team), "form": form}
    context |= {"upload": upload, "upload_error": upload_error, "upload_limits": uploads.LIMITS}
    return render(request, template, context, status=400 if form.errors or upload_error else 200)
