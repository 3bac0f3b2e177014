"""A team's versions, and their way to strangers and back."""

from typing import Any

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.template import Team
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import reader_of, run_of, user_of, valid
from marketplace.api.serializers import SavedTeamSerializer, Shape, TeamSerializer
from marketplace.api.views import ZipView
from marketplace.catalog import publishing
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.evidence import samples
from marketplace.moderation import consent
from marketplace.refusals import Conflict
from marketplace.scores import comparisons

WARNINGS_NAMED = 10


class VersionSerializer(SavedTeamSerializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Version.State.values)}.")
    digest = serializers.CharField(help_text="SHA-256 of its text.")
    notes = serializers.CharField()
    rejected_for = serializers.CharField()
    created_at = serializers.DateTimeField()
    withdrawn_at = serializers.DateTimeField(allow_null=True)


class OfferingSerializer(Shape):
    visibility = serializers.ChoiceField(Listing.Visibility.values)
    despite_warnings = serializers.BooleanField(default=False, help_text="Such as of a key in a prompt.")
    despite_scores = serializers.BooleanField(default=False, help_text="Though it scores below an earlier version.")


class SampleSerializer(Shape):
    run = serializers.UUIDField()


class Versions(APIView):
    permission_classes = [AllowAny]

    @paging.lists(VersionSerializer, "teams_versions")
    def get(self, request: Request, slug: str) -> Response:
        versions = catalog.versions_for(reader_of(request), _with_history(request, slug)).defer("template")
        return paging.page(request, versions, VersionSerializer)


class Source(ZipView):
    permission_classes = [AllowAny]

    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request, slug: str, number: int) -> HttpResponse:
        """The very YAML that was hashed. A 404 if its prompts are closed to you."""
        version = version_in(request, slug, number)
        if not catalog.may_read_prompts(reader_of(request), version):
            raise Http404
        return HttpResponse(version.template.encode(), content_type="text/plain; charset=utf-8")


class Submit(APIView):
    scope = Scope.CREATE

    @extend_schema(request=OfferingSerializer, responses=VersionSerializer)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Asks an operator to approve it."""
        version = editable(request, slug).versions.get(number=number)
        given = valid(OfferingSerializer, request.data)
        require_consent(given, version.team, version.notes, comparisons.of_version(version))
        publishing.submit(user=user_of(request), version=version, visibility=given["visibility"])
        return Response(VersionSerializer(version).data)


class Withdraw(APIView):
    scope = Scope.CREATE

    @extend_schema(request=None, responses=VersionSerializer)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """For good."""
        version = editable(request, slug).versions.get(number=number)
        publishing.withdraw(user=user_of(request), version=version)
        return Response(VersionSerializer(version).data)


class Visibility(APIView):
    scope = Scope.CREATE

    @extend_schema(request=OfferingSerializer, responses=TeamSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """A team with no approved version has its newest submitted."""
        listing, given = editable(request, slug), valid(OfferingSerializer, request.data)
        if given["visibility"] != Listing.Visibility.PRIVATE and (version := consent.first_offer(listing)):
            require_consent(given, version.team, version.notes, comparisons.of_version(version))
        publishing.set_visibility(user=user_of(request), listing=listing, visibility=given["visibility"])
        return Response(TeamSerializer(editable(request, slug)).data)


class Sample(APIView):
    scope = Scope.CREATE

    @extend_schema(request=SampleSerializer, responses={204: None})
    def put(self, request: Request, slug: str) -> Response:
        """Shares a run of yours, and shows it on the listing."""
        listing = _to_choose_for(request, slug)
        run = run_of(request, valid(SampleSerializer, request.data)["run"])
        samples.show(user=user_of(request), listing=listing, run=run)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        samples.hide(user=user_of(request), listing=_to_choose_for(request, slug))
        return Response(status=204)


def require_consent(given: dict[str, Any], team: Team, notes: str, compared: comparisons.Comparison | None) -> None:
    if (found := consent.warnings(team, notes)) and not given["despite_warnings"]:
        listed = "\n".join(f"{where} {each.line}: {each.message}" for where, each in found[:WARNINGS_NAMED])
        raise Conflict(f"Mend these, or say that you go ahead despite warnings.\n{listed}", field="despite_warnings")
    if compared and compared.is_worse and not given["despite_scores"]:
        raise Conflict(f"{compared.headline} Say that you go ahead despite scores.", field="despite_scores")


def editable(request: Request, slug: str) -> Listing:
    return catalog.edited_by(user_of(request)).get(slug=slug, is_scratch=False)


def version_in(request: Request, slug: str, number: int) -> Version:
    return catalog.versions_for(reader_of(request), _with_history(request, slug)).get(number=number)


def _with_history(request: Request, slug: str) -> Listing:
    return catalog.with_history_for(reader_of(request)).get(slug=slug, is_scratch=False)


def _to_choose_for(request: Request, slug: str) -> Listing:
    listing = catalog.reachable_by(user_of(request)).get(slug=slug)
    if not samples.may_choose(user_of(request), listing):
        raise Http404
    return listing


routes = [
    path("teams/<slug:slug>/versions", Versions.as_view()),
    path("teams/<slug:slug>/versions/<int:number>/source", Source.as_view()),
    path("teams/<slug:slug>/versions/<int:number>/submit", Submit.as_view()),
    path("teams/<slug:slug>/versions/<int:number>/withdraw", Withdraw.as_view()),
    path("teams/<slug:slug>/visibility", Visibility.as_view()),
    path("teams/<slug:slug>/sample", Sample.as_view()),
]
