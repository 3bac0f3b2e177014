"""What the console's pages share: the door, the pager, and the form that asks for a decision."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from marketplace.moderation import log, roles
from marketplace.refusals import Refusal
from marketplace.web.context import signed_in

ROWS_PER_PAGE = 25

View = Callable[..., HttpResponse]


@dataclass(frozen=True)
class Choice:
    """A button. `act` is a service that still lacks its `operator` and `reason`."""

    label: str
    act: Callable[..., None]
    done: str
    is_offered: bool = True  # one that is not is still passed on, so that its service can say why it is too late
    tone: str = "danger"


def for_operators(view: View, *more_methods: str) -> View:
    allowed = require_http_methods(["GET", "HEAD", *more_methods])(view)

    @functools.wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not roles.is_operator(signed_in(request)):
            raise Http404
        return allowed(request, **arguments)

    return sensitive_post_parameters()(never_cache(login_required(guarded)))


def page_of(request: HttpRequest, rows: QuerySet[Any, Any]) -> Page[Any]:
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def decide(
    request: HttpRequest, template: str, context: Callable[[], dict[str, Any]], choices: Mapping[str, Choice], then: str
) -> HttpResponse:
    """Shows the page, or carries out the choice that was posted and goes on to `then`."""
    reason, refusal = request.POST.get("reason", ""), None
    if request.method == "POST":
        try:
            if not (choice := choices.get(request.POST.get("action", ""))):
                raise Refusal("Nothing was done. Choose one of the buttons.")
            choice.act(operator=signed_in(request), reason=reason)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, choice.done)
            return redirect(then)
    offered = {action: choice for action, choice in choices.items() if choice.is_offered}
    form = {"choices": offered, "reason": reason, "refusal": refusal, "max_reason_chars": log.MAX_REASON_CHARS}
    return render(request, template, context() | form, status=refusal.http_status if refusal else 200)
