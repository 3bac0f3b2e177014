"""A person's own account, and their API tokens."""

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from marketplace import links
from marketplace.accounts import second_factor, standing, tokens
from marketplace.doors import spending
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in
from marketplace.web.token_form import TokenForm
from marketplace.web.views import addresses, personal_data


@require_safe
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = {"is_verified": standing.is_verified(user), "has_second_factor": second_factor.is_on(user)}
    return render(request, "account/overview.html", context)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def api_tokens(request: HttpRequest) -> HttpResponse:
    """A new token is in the answer itself. After a redirect it would have had to be kept somewhere."""
    user, new_token, status = signed_in(request), "", 200
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            new_token, form = tokens.create(user=user, **form.arguments()), TokenForm()
        except Refusal as refusal:
            form.show(refusal)
            status = refusal.http_status
    elif form.errors:
        status = 400
    page = Paginator(tokens.held_by(user), tokens.MAX_TOKENS).get_page(request.GET.get("page"))
    rows = [(token, None if token.limit_micros is None else spending.used_micros(token)) for token in page]
    context = {"page": page, "rows": rows, "new_token": new_token, "form": form, "max_tokens": tokens.MAX_TOKENS}
    return render(request, "account/tokens.html", context | {"origin": links.origin_of(request)}, status=status)


@require_POST
@login_required
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(tokens.held_by(signed_in(request)), pk=token_id)
    tokens.revoke(token=token)
    messages.success(request, f"The token {token.hint}… is revoked.")
    return redirect("tokens")


routes = [
    path("account", account, name="account"),
    path("account/tokens", api_tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke", revoke, name="revoke-token"),
    *addresses.routes,
    *personal_data.routes,
]
