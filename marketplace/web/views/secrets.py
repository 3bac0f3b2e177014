"""A buyer's secrets: added, replaced and deleted, and never shown."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from agents_runtime.tools.secrets import DEFAULT_HEADER
from marketplace.refusals import Refusal
from marketplace.vault import queries, services
from marketplace.web.context import signed_in

SECRETS_PER_PAGE = 20


@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def secrets(request: HttpRequest) -> HttpResponse:
    owner = signed_in(request)
    typed = request.POST if request.method == "POST" else request.GET
    host, header, refusal = typed.get("host", ""), typed.get("header", DEFAULT_HEADER), None
    if request.method == "POST":
        try:
            value = typed.get("value", "")
            saved, is_new = services.save(owner=owner, host=host, header=header, value=value, now=timezone.now())
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, f"{'Saved' if is_new else 'Replaced'} {saved}.")
            return redirect("secrets")
    page = Paginator(queries.kept_by(owner), SECRETS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(row, queries.opened(row) is not None) for row in page]
    context = {"page": page, "rows": rows, "host": host, "header": header, "refusal": refusal}
    return render(request, "secrets.html", context, status=400 if refusal else 200)


@require_POST
@login_required
def delete(request: HttpRequest, secret_id: int) -> HttpResponse:
    secret = get_object_or_404(queries.kept_by(signed_in(request)), pk=secret_id)
    services.delete(secret=secret)
    messages.success(request, f"Deleted {secret}. A run that is under way keeps it until it waits or ends.")
    return redirect("secrets")


routes = [
    path("secrets", secrets, name="secrets"),
    path("secrets/<int:secret_id>/delete", delete, name="delete-secret"),
]
