"""The page of one draft, and the requests that its script makes."""

import functools
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, get_args
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.steps.base import Step
from agents_runtime.template import Team
from agents_runtime.template.presentation import Category, Licence
from marketplace.refusals import Refusal
from marketplace.studio import drafts, queries, trials, turns
from marketplace.studio.models import Draft
from marketplace.studio.reading import read
from marketplace.web import content_policy, outline
from marketplace.web.context import signed_in

SAMPLE_GOAL = "A sample request"

Answer = dict[str, Any]


@require_safe
@never_cache  # going back must not show an old text
@ensure_csrf_cookie
@login_required
def page(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = _own(request, draft_id)
    urls = {"save": "save-draft", "set_aside": "set-draft-aside", "dry_run": "dry-run", "test_run": "test-run"}
    opening = {
        "text": draft.text,
        "revision": draft.revision,
        "findings": _findings(draft),
        "vocabulary": {
            "kinds": {kind.kind: kind.known_keys() for kind in Step.__subclasses__()},
            "categories": get_args(Category),
            "licences": get_args(Licence),
        },
        "max_bytes": drafts.MAX_TEXT_BYTES,
        "urls": {key: reverse(name, args=[draft.pk]) for key, name in urls.items()}
        | {"schema": reverse("team-schema")},
    }
    context = {"draft": draft, "opening": opening, "newer": queries.overtaken_by(draft)}
    context["test_runs"] = queries.recent_test_runs(draft)
    return content_policy.with_own_styles(render(request, "studio/draft.html", context))


def _for_the_script(view: Callable[[HttpRequest, Draft], Answer]) -> Callable[..., HttpResponse]:
    """A POST about one's own draft, answered in JSON."""

    @require_POST
    @login_required
    @functools.wraps(view)
    def answering(request: HttpRequest, draft_id: UUID) -> HttpResponse:
        try:
            with turns.READINGS.taken_by(signed_in(request)):
                return JsonResponse(view(request, _own(request, draft_id)))
        except drafts.Clash as clash:
            stored = {"text": clash.stored.text, "revision": clash.stored.revision}
            return JsonResponse({"error": str(clash), "stored": stored}, status=clash.http_status)
        except Refusal as refusal:
            return JsonResponse({"error": str(refusal)}, status=refusal.http_status)

    return answering


@_for_the_script
def save(request: HttpRequest, draft: Draft) -> Answer:
    saved = drafts.save(draft=draft, text=_text(request), revision=_revision(request))
    return {"revision": saved.revision, "findings": _findings(saved)}


@_for_the_script
def set_aside(request: HttpRequest, draft: Draft) -> Answer:
    return {"url": reverse("studio-draft", args=[drafts.set_aside(draft=draft, text=_text(request)).pk])}


@_for_the_script
def dry_run(request: HttpRequest, draft: Draft) -> Answer:
    team = trials.team_in(draft, revision=_revision(request))
    goal = request.POST.get("goal", team.example.goal if team.example else SAMPLE_GOAL)
    inputs = _typed_inputs(request, team)
    try:
        report = {"report": trials.dry_run(user=draft.owner, team=team, goal=goal, inputs=inputs), "refusal": ""}
    except Refusal as refusal:
        report = {"report": None, "refusal": str(refusal)}
    offered = [(name, each, inputs.get(name, "")) for name, each in team.inputs.items() if each.type != "file"]
    return {
        "fields": render_to_string("studio/dry_fields.html", {"goal": goal, "inputs": offered}),
        "report": render_to_string("studio/dry_report.html", report),
    }


@_for_the_script
def test_run(request: HttpRequest, draft: Draft) -> Answer:
    version = trials.version_to_test(draft=draft, revision=_revision(request))
    return {"url": reverse("launch", args=[version.listing.slug]) + ("?example" if version.team.example else "")}


def _own(request: HttpRequest, draft_id: UUID) -> Draft:
    return get_object_or_404(queries.drafts_of(signed_in(request)), pk=draft_id)


def _text(request: HttpRequest) -> str:
    if (text := request.POST.get("text")) is None:
        raise Refusal("Send the draft's text.", field="text")
    return text


def _revision(request: HttpRequest) -> int:
    try:
        return int(request.POST.get("revision", ""))
    except ValueError as error:
        raise Refusal("Send the number of the revision that this began from.", field="revision") from error


def _typed_inputs(request: HttpRequest, team: Team) -> dict[str, str]:
    """The example's, until the form has shown a field. One that is left blank gets its default or a placeholder."""
    example = team.example.inputs if team.example else {}
    typed = {name: request.POST.get(f"input-{name}", example.get(name, "")) for name in team.inputs}
    return {name: value for name, value in typed.items() if value}


def _findings(draft: Draft) -> Answer:
    reading = read(draft.text)
    stages = outline.stages(reading.team, with_plumbing=True) if reading.team else None
    return {
        "title": reading.title,
        "problems": [asdict(problem) for problem in reading.problems],
        "diagram": render_to_string("parts/stages.html", {"stages": stages, "live": True}) if stages else None,
        "has_closed_prompts": bool(reading.team and reading.team.prompts == "closed"),
    }


routes = [
    path("studio/drafts/<uuid:draft_id>", page, name="studio-draft"),
    path("studio/drafts/<uuid:draft_id>/save", save, name="save-draft"),
    path("studio/drafts/<uuid:draft_id>/set-aside", set_aside, name="set-draft-aside"),
    path("studio/drafts/<uuid:draft_id>/dry-run", dry_run, name="dry-run"),
    path("studio/drafts/<uuid:draft_id>/test-run", test_run, name="test-run"),
]
