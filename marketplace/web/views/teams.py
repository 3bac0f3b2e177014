"""Launching a team."""

from contextlib import suppress

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from agents_runtime.workspace.archive import MAX_ZIP_BYTES
from marketplace.catalog.models import Version
from marketplace.evidence.queries import typical
from marketplace.installs import queries as installs
from marketplace.organisations.models import Organisation
from marketplace.refusals import Refusal
from marketplace.runs import deals, paying, services, uploads
from marketplace.runs.models import Upload
from marketplace.runs.orders import first_attempt, order_of
from marketplace.web.context import signed_in
from marketplace.web.finding import install_in, organisation_in, posted_version, version_for
from marketplace.web.forms import OrderForm, filled_from
from marketplace.web.install_form import saved_in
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
    if request.method == "GET":
        return _blank_form(request, slug)
    version, is_as_shown = posted_version(request, slug)
    form = OrderForm(version.team, request.POST, files=request.FILES, user=signed_in(request))
    upload, upload_error, payer = None, "", None
    with suppress(Refusal):  # the launch below says so
        payer = organisation_in(request)
    try:
        upload = _upload(request)
    except Refusal as refusal:
        upload_error = str(refusal)
    if "upload_only" in request.POST:
        return _team_page(request, "parts/upload_field.html", version, OrderForm(version.team), upload, upload_error)
    if not is_as_shown:
        form.add_error(
            None, f"This team is now on version {version.number}. Look at what it asks for, and launch again."
        )
    elif form.is_valid() and not upload_error:
        try:
            own_key = request.POST.get("own_key", "")
            asked = form.request(upload=upload, organisation=organisation_in(request), own_key=own_key)
            run = services.launch(user=signed_in(request), version=version, **asked)
        except Refusal as refusal:
            form.show(refusal)
        else:
            request.session.pop(DRAFT_GOAL, None)
            return redirect("run", run.pk)
    return _team_page(request, "launch.html", version, form, upload, upload_error, payer=payer)


def _blank_form(request: HttpRequest, slug: str) -> HttpResponse:
    if earlier := run_in_query(request, "again"):
        payer = paying.organisation_of(earlier)
        install = installs.find(user=signed_in(request), slug=slug, organisation=payer)
        initial, upload = filled_from(order_of(earlier), earlier.cap_micros), first_attempt(earlier).upload
        initial["own_key"] = earlier.own_key_url
    else:
        install, upload = install_in(request, slug), None
        payer = install.organisation if install else None
        initial = {"goal": request.session.get(DRAFT_GOAL, "")} | (saved_in(install) if install else {})
    version = install.version if install else version_for(request, slug)
    if "example" in request.GET and version.team.example:
        initial |= version.team.example.model_dump()
    form = OrderForm(version.team, initial=initial)
    return _team_page(request, "launch.html", version, form, upload, install=install, payer=payer)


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
    payer: Organisation | None = None,
    **more: object,
) -> HttpResponse:
    form.at(deals.quote(signed_in(request), version.listing, payer))
    context = {"version": version, "listing": version.listing, "typical": typical(version), "form": form, **more}
    context |= {"payer": payer, "upload": upload, "upload_error": upload_error, "upload_limits": uploads.LIMITS}
    return render(request, template, context, status=400 if form.errors or upload_error else 200)
