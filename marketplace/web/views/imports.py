"""Bringing a team from another framework, or from a file, into the studio."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from agents_runtime.core.sandbox import MIB
from agents_runtime.importers.sources import MAX_TOTAL_BYTES, SUFFIXES
from marketplace.refusals import Refusal
from marketplace.studio import turns
from marketplace.studio.importing import import_draft
from marketplace.web.context import signed_in


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def import_files(request: HttpRequest) -> HttpResponse:
    context = {"accepted": ",".join([*SUFFIXES, ".zip"]), "max_mib": MAX_TOTAL_BYTES // MIB}
    if request.method != "POST":
        return render(request, "import.html", context)
    uploads = ((file.name or "", file.read(MAX_TOTAL_BYTES + 1)) for file in request.FILES.getlist("files"))
    try:
        with turns.READINGS.taken_by(signed_in(request)):
            draft = import_draft(owner=signed_in(request), uploads=uploads)
    except Refusal as refusal:
        return render(request, "import.html", {**context, "refusal": refusal}, status=refusal.http_status)
    return redirect("studio-draft", draft.pk)


routes = [path("studio/import", import_files, name="studio-import")]
