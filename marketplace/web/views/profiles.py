"""A creator's public page, and the form that writes it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_safe

from marketplace.accounts import profiles
from marketplace.catalog import browsing
from marketplace.catalog import queries as catalog
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in

TEAMS_PER_PAGE = 24

_FIELDS = ("handle", "name", "about")


@require_safe
def profile(request: HttpRequest, handle: str) -> HttpResponse:
    shown = get_object_or_404(profiles.on_show(), handle=handle.lower())
    teams = browsing.for_cards(catalog.in_the_store().filter(owner=shown.user_id))
    page = Paginator(teams.order_by("-install_count", "-pk"), TEAMS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "profiles/page.html", {"profile": shown, "page": page})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit(request: HttpRequest) -> HttpResponse:
    user, onward, refusal = signed_in(request), _onward(request), None
    saved = profiles.of(user)
    typed = {name: getattr(saved, name, "") for name in _FIELDS}
    if request.method == "POST":
        typed = {name: request.POST.get(name, "") for name in _FIELDS}
        try:
            profiles.save(user=user, **typed)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, "Your profile is saved.")
            return redirect(onward or "edit-profile")
    context = {
        "profile": saved,
        "typed": typed,
        "refusal": refusal,
        "next": onward,
        "max_about_chars": profiles.MAX_ABOUT_CHARS,
    }
    return render(request, "profiles/edit.html", context, status=refusal.http_status if refusal else 200)


def _onward(request: HttpRequest) -> str:
    """Where `next` asks to go, if that is a page of this store."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_path = address.startswith("/") and address.isprintable() and len(address) <= 2_000
    return address if is_path and url_has_allowed_host_and_scheme(address, allowed_hosts=None) else ""


routes = [
    path("creators/<slug:handle>", profile, name="profile"),
    path("account/profile", edit, name="edit-profile"),
]
