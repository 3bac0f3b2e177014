"""Offering a skill to everyone, and taking one."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from agents_runtime.core.text import printable
from marketplace.refusals import Refusal
from marketplace.skills import queries, releases
from marketplace.web.context import signed_in, visitor
from marketplace.web.views.skills import SKILLS_PER_PAGE, in_full

MAX_SEARCH_WORDS = 10


@require_safe
def published_skills(request: HttpRequest) -> HttpResponse:
    found, words = releases.offered(), printable(request.GET.get("q", "")[:200])
    for word in words.split()[:MAX_SEARCH_WORDS]:
        found = found.filter(Q(name__icontains=word) | Q(description__icontains=word))
    page = Paginator(found, SKILLS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "published_skills.html", {"page": page, "words": words})


@require_safe
def published_skill(request: HttpRequest, release_id: UUID) -> HttpResponse:
    release = get_object_or_404(releases.reachable_by(visitor(request)), pk=release_id)
    return render(request, "published_skill.html", {"release": release} | in_full(release.skill))


@require_POST
@login_required
def publish(request: HttpRequest, name: str, version: int) -> HttpResponse:
    user = signed_in(request)
    row = get_object_or_404(queries.versions(owner_id=user.pk, name=name), version=version)
    with _telling(request):
        release = releases.submit(user=user, skill=row.skill, licence=request.POST.get("licence", ""))
        return redirect("published-skill", release.pk)
    return redirect("skill-version", name, version)


@require_POST
@login_required
def take(request: HttpRequest, release_id: UUID) -> HttpResponse:
    release = get_object_or_404(releases.reachable_by(signed_in(request)), pk=release_id)
    with _telling(request):
        releases.take(user=signed_in(request), release=release)
        messages.success(request, f"Added {release.name} to your skills.")
        return redirect("skill", release.name)
    return redirect("published-skill", release.pk)


@require_POST
@login_required
def withdraw(request: HttpRequest, release_id: UUID) -> HttpResponse:
    release = get_object_or_404(signed_in(request).skill_releases, pk=release_id)
    with _telling(request):
        releases.withdraw(release=release)
    return redirect("published-skill", release.pk)


@contextmanager
def _telling(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


routes = [
    path("published-skills", published_skills, name="published-skills"),
    path("published-skills/<uuid:release_id>", published_skill, name="published-skill"),
    path("published-skills/<uuid:release_id>/take", take, name="take-skill"),
    path("published-skills/<uuid:release_id>/withdraw", withdraw, name="withdraw-skill"),
    path("skills/<slug:name>/<int:version>/publish", publish, name="publish-skill"),
]
