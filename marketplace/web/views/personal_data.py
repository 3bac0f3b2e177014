"""Taking one's data away, and deleting one's account."""

from collections.abc import AsyncIterator, Iterator

from allauth.account.decorators import reauthentication_required
from allauth.core import ratelimit
from asgiref.sync import sync_to_async
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from marketplace.personal_data import deletion, export
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def export_data(request: HttpRequest) -> HttpResponseBase:
    """The password is asked for before the page. Asked after the click, its form would stay up over the download."""
    context = {"max_bytes": export.MAX_BYTES, "max_members": export.MAX_MEMBERS}
    if request.method != "POST":
        return render(request, "account/export.html", context)
    if not ratelimit.consume(request, action="export"):
        refusal = Refusal("You can export five times in an hour. Try again later.")
        return render(request, "account/export.html", context | {"refusal": refusal}, status=429)
    pieces = export.archive(signed_in(request))
    return StreamingHttpResponse(
        _one_at_a_time(pieces) if isinstance(request, ASGIRequest) else pieces,
        content_type="application/zip",
        headers={"Content-Disposition": f'attachment; filename="agentstore-{timezone.now():%Y-%m-%d}.zip"'},
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def delete_account(request: HttpRequest) -> HttpResponse:
    user, refusal = signed_in(request), None
    if request.method == "POST":
        try:
            if request.POST.get("email", "").strip().lower() != user.email.lower():
                raise Refusal("That is not this account's address, so nothing was deleted.", field="email")
            deletion.delete(user=user)
        except Refusal as refused:
            refusal = refused
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    context = {"obstacles": deletion.obstacles(user), "closing": deletion.closed_with(user), "refusal": refusal}
    return render(request, "account/delete.html", context, status=refusal.http_status if refusal else 200)


async def _one_at_a_time(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read a plain iterator to its end before it sent a byte."""

    def take() -> bytes | None:
        try:
            return next(filter(None, pieces), None)
        finally:
            connection.close()  # back to the pool, however slow the download

    while piece := await sync_to_async(take)():
        yield piece


routes = [
    path("account/export", export_data, name="export-data"),
    path("account/delete", delete_account, name="delete-account"),
]
