"""A buyer's own model keys: added, replaced and deleted, and never shown."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from marketplace.refusals import Refusal
from marketplace.runs import own_keys
from marketplace.vault import model_keys
from marketplace.web.context import signed_in

KEYS_PER_PAGE = 20


@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def keys(request: HttpRequest) -> HttpResponse:
    owner, url, refusal = signed_in(request), request.POST.get("url", ""), None
    providers = {each.url: each for each in own_keys.providers(owner)}
    if request.method == "POST":
        try:
            own_keys.save(owner=owner, url=url, key=request.POST.get("value", ""), now=timezone.now())
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, f"Saved your key for {url}. You can now choose it when you launch a team.")
            return redirect("model-keys")
    page = Paginator(model_keys.kept_by(owner), KEYS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(key, providers.get(key.url), model_keys.opened(key) is not None) for key in page]
    context = {"page": page, "rows": rows, "providers": providers.values(), "url": url, "refusal": refusal}
    return render(request, "model_keys.html", context, status=400 if refusal else 200)


@require_POST
@login_required
def delete(request: HttpRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(model_keys.kept_by(signed_in(request)), pk=key_id)
    model_keys.delete(key=key)
    messages.success(request, f"Deleted your {key}. A run that uses it ends at its next call.")
    return redirect("model-keys")


routes = [
    path("model-keys", keys, name="model-keys"),
    path("model-keys/<int:key_id>/delete", delete, name="delete-model-key"),
]
