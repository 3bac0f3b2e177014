"""The skills that teams have made for a buyer."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.skills import Skill
from agents_runtime.skills import wording
from marketplace.skills import queries, releases, services
from marketplace.web.context import signed_in
from marketplace.web.highlighting import highlighted

SKILLS_PER_PAGE = 25


@require_safe
@login_required
def skills(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.newest(owner_id=signed_in(request).pk), SKILLS_PER_PAGE).get_page(request.GET.get("page"))
    published = signed_in(request).skill_releases.order_by("-submitted_at").defer("content")
    return render(request, "skills.html", {"page": page, "skills": [row.skill for row in page], "releases": published})


@require_safe
@login_required
def one_skill(request: HttpRequest, name: str, version: int | None = None) -> HttpResponse:
    versions = list(queries.versions(owner_id=signed_in(request).pk, name=name).select_related("release").reverse())
    if not (shown := next((row for row in versions if version in (None, row.version)), None)):
        raise Http404
    context = {"shown": shown, "versions": versions, "licences": releases.LICENCES}
    return render(request, "skill.html", context | in_full(shown.skill))


def in_full(skill: Skill) -> dict[str, Any]:
    return {
        "skill": skill,
        "code": highlighted(skill.code, "python"),
        "tests": [wording.of_test(test) for test in skill.tests],
        "reach": wording.of_reach(skill),
    }


@require_POST
@login_required
def delete(request: HttpRequest, name: str) -> HttpResponse:
    owner_id = signed_in(request).pk
    if not queries.versions(owner_id=owner_id, name=name).exists():
        raise Http404
    services.delete(owner_id=owner_id, name=name)
    messages.success(request, f"Deleted {name}, with all its versions.")
    return redirect("skills")


routes = [
    path("skills", skills, name="skills"),
    path("skills/<slug:name>", one_skill, name="skill"),
    path("skills/<slug:name>/<int:version>", one_skill, name="skill-version"),
    path("skills/<slug:name>/delete", delete, name="delete-skill"),
]
