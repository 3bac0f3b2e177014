"""Finding a bounty, and taking it down."""

from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from agents_runtime.core.text import printable
from marketplace.bounties import closing, queries
from marketplace.web.views.operator.console import Choice, decide, page_of
from marketplace.web.views.operator.directory import MAX_SEARCH_CHARS


def bounties(request: HttpRequest) -> HttpResponse:
    words = printable(request.GET.get("q", "")[:MAX_SEARCH_CHARS]).strip()
    page = page_of(request, queries.everything().filter(title__icontains=words))
    return render(request, "operator/bounties.html", {"page": page, "words": words})


def one_bounty(request: HttpRequest, bounty_id: UUID) -> HttpResponse:
    bounty = get_object_or_404(queries.everything(), pk=bounty_id)
    take_down = partial(closing.take_down, bounty=bounty, now=timezone.now())
    choices = {"take_down": Choice("Take down", take_down, "Took down the bounty.", not bounty.taken_down_for)}

    def context() -> dict[str, Any]:
        # An operator can enter an open one like anybody else.
        return {"bounty": bounty, "acceptance": None if bounty.is_open else bounty.sealed.acceptance}

    return decide(request, "operator/bounty.html", context, choices, request.path)
