"""The explorer for a run's JSON Lines files of conversations."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from marketplace.runs import files, queries
from marketplace.web import conversations
from marketplace.web.viewing import Viewing, shareable

PER_PAGE = 10
MAX_QUERY_CHARS = 200
MAX_QUERY_WORDS = 10
NAMED_UNREAD_LINES = 5


@shareable
def explore(request: HttpRequest, viewing: Viewing, path: str = "") -> HttpResponse:
    """`?q=` keeps the conversations that have all of those words, and `?reason=` those that ended so."""
    present = queries.files(viewing.run)
    paths = sorted(filter(conversations.is_json_lines, present))
    if path and path not in present:
        raise Http404
    dataset = conversations.Dataset()
    for name in [path] if path else paths:  # with none chosen, the first that holds any
        path, dataset = name, conversations.read(files.read(present[name]))
        if dataset.conversations:
            break
    query, reason = request.GET.get("q", "")[:MAX_QUERY_CHARS], request.GET.get("reason", "")
    words = query.casefold().split()[:MAX_QUERY_WORDS]
    found = [each for each in dataset.conversations if each.mentions(words)]
    listed = [each for each in found if reason in ("", each.reason)]
    context = {**viewing.context, "paths": paths, "path": path, "dataset": dataset}
    context |= {"query": query, "reason": reason, "endings": conversations.endings(found)}
    context |= {"first_unread": dataset.unread_lines[:NAMED_UNREAD_LINES], "max_lines": conversations.MAX_LINES}
    context |= {"page": Paginator(listed, PER_PAGE).get_page(request.GET.get("page"))}
    return render(request, "conversations.html", context)


routes = [
    path(f"{run}/conversations{rest}", explore, name=f"{prefix}{name}")
    for run, prefix in (
        ("runs/<uuid:run_id>", ""),
        ("shared/<slug:token>", "shared-"),
        ("measured/<uuid:measured_id>", "measured-"),
    )
    for rest, name in (("", "conversations"), ("/<path:path>", "conversations-in"))
]
