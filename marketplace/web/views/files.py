"""What a run has written: its documents, its files with their history, and the downloads."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from marketplace.refusals import Refusal
from marketplace.runs import files, repository, versions
from marketplace.runs.versions import FileVersion
from marketplace.web import content_policy, conversations, documents, file_tree, sources
from marketplace.web.viewing import Viewing, number_in, own_run, shareable

MAX_LISTED_VERSIONS = 50


@shareable
def browse(request: HttpRequest, viewing: Viewing, path: str = "") -> HttpResponse:
    """With `?at=N`, the version that event N wrote, and how it differs from the one before."""
    histories = versions.by_path(versions.of(viewing.run))
    present = _present(histories)
    tree = file_tree.rows(present)
    path = path or next((row.path for row in tree if row.path), "")
    context = {**viewing.context, "tree": tree, "dropped": sorted(histories.keys() - set(present)), "path": path}
    if path:
        history = histories.get(path, [])
        version = _version(history, number_in(request, "at"))
        is_diff = version.file is None or ("at" in request.GET and "whole" not in request.GET)
        shown = (
            sources.difference(path, version.previous, version.file) if is_diff else sources.whole(path, version.file)
        )
        context |= {"is_diff": is_diff, "shown": shown, "is_document": path in present and documents.is_document(path)}
        context |= {"is_dataset": path in present and conversations.is_json_lines(path)} | _history(history, version)
    return render(request, "files.html", context)


@shareable
def read(request: HttpRequest, viewing: Viewing, path: str = "") -> HttpResponse:
    histories = versions.by_path(versions.of(viewing.run))
    present = _present(histories)
    in_order_written = sorted(filter(documents.is_document, present), key=lambda each: histories[each][0].seq)
    path = path or next(iter(in_order_written), "")
    context = {**viewing.context, "documents": in_order_written, "path": path}
    if path:
        if path not in in_order_written:
            raise Http404
        version = histories[path][-1]
        source = sources.text_of(version.file)
        pages = {each: viewing.url("document" if documents.is_document(each) else "file", each) for each in present}
        context |= {"is_binary": source.is_binary, "is_cut": source.is_cut or len(source.text) > documents.MAX_CHARS}
        context |= {"html": documents.rendered(source.text, path=path, addresses=pages)}
        context |= _history(histories[path], version)
    return content_policy.with_own_styles(render(request, "documents.html", context))


@require_safe
@login_required
def news(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Tells a page of a live run that the files have moved on. It is not replaced under its reader."""
    later = own_run(request, run_id).entries.filter(seq__gt=number_in(request, "after") or 0)
    if later.filter(type__in=("file.written", "review", "run.ended")).exists():
        return render(request, "parts/news.html", {"has_news": True})
    return HttpResponse(status=204)


@require_safe
@login_required
def download(request: HttpRequest, run_id: UUID) -> HttpResponse:
    try:
        return files.download(own_run(request, run_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("files", run_id)


@require_safe
@login_required
def download_repository(request: HttpRequest, run_id: UUID) -> HttpResponse:
    try:
        return repository.download(own_run(request, run_id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("files", run_id)


def _present(histories: Mapping[str, Sequence[FileVersion]]) -> list[str]:
    return [path for path, history in histories.items() if history[-1].file]


def _version(history: Sequence[FileVersion], seq: int | None) -> FileVersion:
    for version in reversed(history):
        if seq in (None, version.seq):
            return version
    raise Http404


def _history(history: Sequence[FileVersion], version: FileVersion) -> dict[str, Any]:
    """The versions around the one that is shown, newest first."""
    end = min(len(history), version.number + MAX_LISTED_VERSIONS // 2)
    listed = history[max(0, end - MAX_LISTED_VERSIONS) : end]
    return {"version": version, "versions": listed[::-1], "version_count": len(history)}
