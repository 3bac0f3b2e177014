"""A run's signed receipt as a file, alone or with the delivery."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_safe

from marketplace.receipts import downloads
from marketplace.refusals import Refusal
from marketplace.runs.models import Run
from marketplace.web.viewing import own_run


@require_safe
@login_required
def download(request: HttpRequest, run_id: UUID, make: Callable[[Run], HttpResponse]) -> HttpResponse:
    try:
        return make(own_run(request, run_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("receipt", run_id)


routes = [
    path("runs/<uuid:run_id>/receipt/signed", download, {"make": downloads.alone}, name="signed-receipt"),
    path("runs/<uuid:run_id>/download/signed", download, {"make": downloads.with_the_files}, name="signed-download"),
]
