"""What waits for an operator, and the page on which each kind is decided."""

from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from marketplace.catalog import changes, permissions
from marketplace.catalog.models import Version
from marketplace.contests import queries as contests
from marketplace.moderation import findings, queries, reports, reviewing, sanctions
from marketplace.moderation.findings.finding import lines_of
from marketplace.moderation.findings.hidden import revealed
from marketplace.moderation.models import Report
from marketplace.skills.models import Release
from marketplace.web import outline
from marketplace.web.views.operator.console import Choice, decide, page_of

MAX_SHOWN_LINES = 10_000  # the rest follow as one piece, since an operator must be able to read all of it


def queue(request: HttpRequest) -> HttpResponse:
    counts = {kind: rows.count() for kind, rows in queries.waiting().items()}
    only = kind if (kind := request.GET.get("only", "")) in counts else ""
    page = page_of(request, queries.queue(only=only))
    context = {"page": page, "rows": queries.at(page), "counts": counts, "total": sum(counts.values()), "only": only}
    return render(request, "operator/queue.html", context | {"contests": contests.waiting().count()})


def review_version(request: HttpRequest, version_id: int) -> HttpResponse:
    if not (version := queries.submitted_versions().filter(pk=version_id).first()):
        return _gone(request, "Its creator has taken that version out of review.")
    named, is_waiting = f"version {version.number} of {version.listing.name}", version.state == Version.State.IN_REVIEW
    approve, reject = (partial(act, version=version) for act in (reviewing.approve_version, reviewing.reject_version))
    choices = {
        "approve": Choice("Approve", approve, f"Approved {named}.", is_waiting, "primary"),
        "reject": Choice("Reject", reject, f"Rejected {named}.", is_waiting),
    }
    return decide(request, "operator/version.html", partial(_of_version, version), choices, then="operator")


def review_skill(request: HttpRequest, release_id: UUID) -> HttpResponse:
    release = get_object_or_404(queries.skills(), pk=release_id)
    named, is_waiting = f"the skill {release.name}", release.state == Release.State.IN_REVIEW
    is_held = release.state in (Release.State.APPROVED, Release.State.WITHDRAWN)
    approve, reject, take_down = (
        partial(act, release=release)
        for act in (reviewing.approve_skill, reviewing.reject_skill, reviewing.take_down_skill)
    )
    choices = {
        "approve": Choice("Approve", approve, f"Approved {named}.", is_waiting, "primary"),
        "reject": Choice("Reject", reject, f"Rejected {named}.", is_waiting),
        "take_down": Choice("Take down", take_down, f"Took down {named}.", is_held),
    }
    return decide(request, "operator/skill.html", partial(_of_skill, release), choices, then="operator")


def review_report(request: HttpRequest, report_id: int) -> HttpResponse:
    if not (report := Report.objects.select_related("listing", "rating").filter(pk=report_id).first()):
        return _gone(request, "That report is gone, with what it was about.")
    listing, is_open = report.listing, report.state == Report.State.OPEN
    choices = {"dismiss": Choice("Dismiss", partial(reports.dismiss, report=report), "Dismissed.", is_open, "")}
    if report.rating:
        remove = partial(reports.remove_review, rating=report.rating)
        choices["remove"] = Choice("Remove the review", remove, "Removed the review.", is_open)
        unsay, has_reply = partial(reports.remove_reply, rating=report.rating), is_open and bool(report.rating.reply)
        choices["remove_reply"] = Choice("Remove only the reply", unsay, "Removed the reply.", has_reply)
    else:
        take_down, is_up = partial(sanctions.take_down, listing=listing), is_open and not listing.taken_down_at
        choices["take_down"] = Choice("Take the team down", take_down, f"Took down {listing.name}.", is_up)
    return decide(request, "operator/report.html", lambda: {"report": report}, choices, then="operator")


def _gone(request: HttpRequest, why: str) -> HttpResponse:
    """It may have gone while the operator was reading it."""
    if request.method != "POST":
        raise Http404
    messages.error(request, f"Nothing was done. {why}")
    return redirect("operator")


def _of_version(version: Version) -> dict[str, Any]:
    team, before = version.team, queries.approved_before(version)
    return {
        "version": version,
        "listing": version.listing,
        "team": team,
        "changes": before and changes.between(None, before, version, for_operator=True),
        "findings": findings.of_version(version),
        "in_notes": findings.of_text(version.notes),
        "lines": _lines(version.template),
        "stages": outline.stages(team),
        "permissions": permissions.asked_by(team),
    }


def _of_skill(release: Release) -> dict[str, Any]:
    skill = release.skill
    text = queries.text_of(skill)
    context = {"release": release, "skill": skill}
    return context | {"findings": findings.of_text(text), "lines": _lines(text)}


def _lines(text: str) -> list[str]:
    return revealed("\n".join(lines_of(text))).removesuffix("\n").split("\n", MAX_SHOWN_LINES)
