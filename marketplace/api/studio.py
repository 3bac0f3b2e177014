"""Drafts of teams: started, saved, tried and published."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging, publishing
from marketplace.api.parsing import Bytes, body_of
from marketplace.api.requests import user_of, valid, with_organisation
from marketplace.api.serializers import SavedInputsField, SavedTeamSerializer, Shape
from marketplace.scores import comparisons
from marketplace.studio import drafts, forks, queries, trials, turns
from marketplace.studio import publishing as studio
from marketplace.studio.importing import import_draft
from marketplace.studio.models import Draft
from marketplace.studio.reading import read


class ProblemSerializer(Shape):
    line = serializers.IntegerField()
    field = serializers.CharField()
    message = serializers.CharField()


class TeamDraftSummarySerializer(Shape):
    id = serializers.UUIDField()
    title = serializers.CharField()
    revision = serializers.IntegerField()
    is_valid = serializers.BooleanField()  # type: ignore[assignment]
    team = serializers.CharField(source="listing.slug", allow_null=True, help_text="That it is published to.")
    saved_at = serializers.DateTimeField()


class TeamDraftSerializer(TeamDraftSummarySerializer):
    text = serializers.CharField()
    note = serializers.CharField(help_text="What an import chose or left out.")
    problems = serializers.SerializerMethodField()

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, draft: Draft) -> object:
        return ProblemSerializer(read(draft.text).problems, many=True).data


class NewTeamDraftSerializer(Shape):
    text = serializers.CharField(required=False, trim_whitespace=False, help_text="By default, a small working team.")


class RevisionSerializer(Shape):
    revision = serializers.IntegerField(help_text="The one that you have read. Any other is a 409.")


class SaveDraftSerializer(RevisionSerializer):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True)


class TryDraftSerializer(RevisionSerializer):
    goal = serializers.CharField()
    inputs = SavedInputsField(default=dict)


class DryCallSerializer(Shape):
    step = serializers.CharField()
    role = serializers.CharField()
    prompt = serializers.CharField()
    reply = serializers.CharField(help_text="A placeholder. No model was called.")


class DryRunSerializer(Shape):
    outcome = serializers.CharField(help_text="completed, fault or cut_short.")
    detail = serializers.CharField()
    calls = DryCallSerializer(many=True)
    files = serializers.DictField(child=serializers.CharField())


class PublishDraftSerializer(RevisionSerializer, publishing.OfferingSerializer):
    organisation = serializers.UUIDField(required=False, allow_null=True)
    notes = serializers.CharField(allow_blank=True, default="")


class ForkTeamSerializer(Shape):
    royalty_bps = serializers.IntegerField(source="royalty_seen_bps", default=0, help_text="The one that you agree to.")


class _Creating(APIView):
    scope = Scope.CREATE


class TeamDrafts(_Creating):
    @paging.lists(TeamDraftSummarySerializer, "studio_drafts")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.listed_drafts(user_of(request)), TeamDraftSummarySerializer, "-saved_at")

    @extend_schema(request=NewTeamDraftSerializer, responses={201: TeamDraftSerializer})
    def post(self, request: Request) -> Response:
        owner, given = user_of(request), valid(NewTeamDraftSerializer, request.data)
        with turns.READINGS.taken_by(owner):
            return shown(drafts.create(owner=owner, **given) if given else drafts.start(owner=owner), 201)


class OneTeamDraft(_Creating):
    @extend_schema(responses=TeamDraftSerializer)
    def get(self, request: Request, draft_id: UUID) -> Response:
        return shown(own_draft(request, draft_id))

    @extend_schema(request=SaveDraftSerializer, responses=TeamDraftSerializer)
    def put(self, request: Request, draft_id: UUID) -> Response:
        with turns.READINGS.taken_by(user_of(request)):
            return shown(drafts.save(draft=own_draft(request, draft_id), **valid(SaveDraftSerializer, request.data)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, draft_id: UUID) -> Response:
        drafts.delete(draft=own_draft(request, draft_id))
        return Response(status=204)


class DryRun(_Creating):
    @extend_schema(request=TryDraftSerializer, responses=DryRunSerializer)
    def post(self, request: Request, draft_id: UUID) -> Response:
        """Free: it shows the prompts, and calls no model."""
        draft, given = own_draft(request, draft_id), valid(TryDraftSerializer, request.data)
        team = trials.team_in(draft, revision=given.pop("revision"))
        return Response(DryRunSerializer(trials.dry_run(user=draft.owner, team=team, **given)).data)


class TestVersion(_Creating):
    @extend_schema(request=RevisionSerializer, responses=SavedTeamSerializer)
    def post(self, request: Request, draft_id: UUID) -> Response:
        """Readies the draft for a test run. Launch the `slug` like any team."""
        version = trials.version_to_test(draft=own_draft(request, draft_id), **valid(RevisionSerializer, request.data))
        return Response(SavedTeamSerializer(version).data)


class Publish(_Creating):
    @extend_schema(request=PublishDraftSerializer, responses={201: publishing.VersionSerializer})
    def post(self, request: Request, draft_id: UUID) -> Response:
        user, draft = user_of(request), own_draft(request, draft_id)
        given = with_organisation(valid(PublishDraftSerializer, request.data), user)
        team = trials.team_in(draft, revision=given["revision"])
        listing = queries.teams_of(user).filter(pk=draft.listing_id or 0).first()
        compared = comparisons.to_publish(listing, team.text) if listing else None
        publishing.require_consent(given, team, given["notes"], compared)
        terms = {name: value for name, value in given.items() if not name.startswith("despite_")}
        return Response(publishing.VersionSerializer(studio.publish(user=user, draft=draft, **terms)).data, 201)


class Import(_Creating):
    parser_classes = [Bytes]

    @extend_schema(
        request={"application/octet-stream": bytes},
        responses={201: TeamDraftSerializer},
        parameters=[OpenApiParameter("name", str, required=True, description="Such as crew.zip or team.json.")],
    )
    def post(self, request: Request) -> Response:
        """The body is a CrewAI, AutoGen or ChatDev file, or a zip of several."""
        with turns.READINGS.taken_by(user_of(request)):
            upload = request.query_params.get("name", ""), body_of(request)
            return shown(import_draft(owner=user_of(request), uploads=[upload]), 201)


class Edit(_Creating):
    @extend_schema(request=None, responses=TeamDraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Your draft of this team's next version."""
        return shown(drafts.edit(owner=user_of(request), listing=publishing.editable(request, slug)))


class ForkTeam(_Creating):
    @extend_schema(request=ForkTeamSerializer, responses={201: TeamDraftSerializer})
    def post(self, request: Request, slug: str, number: int) -> Response:
        version, given = publishing.version_in(request, slug, number), valid(ForkTeamSerializer, request.data)
        return shown(forks.fork(user=user_of(request), version=version, **given), 201)


def own_draft(request: Request, draft_id: UUID) -> Draft:
    return queries.drafts_of(user_of(request)).get(pk=draft_id)


def shown(draft: Draft, status: int = 200) -> Response:
    return Response(TeamDraftSerializer(draft).data, status)


routes = [
    path("studio/drafts", TeamDrafts.as_view()),
    path("studio/drafts/<uuid:draft_id>", OneTeamDraft.as_view()),
    path("studio/drafts/<uuid:draft_id>/dry-run", DryRun.as_view()),
    path("studio/drafts/<uuid:draft_id>/test-version", TestVersion.as_view()),
    path("studio/drafts/<uuid:draft_id>/publish", Publish.as_view()),
    path("studio/import", Import.as_view()),
    path("teams/<slug:slug>/edit", Edit.as_view()),
    path("teams/<slug:slug>/versions/<int:number>/fork", ForkTeam.as_view()),
]
