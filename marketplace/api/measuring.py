"""Suites, and the batches that measure a version on one."""

from uuid import UUID

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.evals import reading
from agents_runtime.evals.suite import MAX_CASES
from marketplace import refusals
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.parsing import Bytes, body_of
from marketplace.api.requests import IDEMPOTENCY_KEY, once, reader_of, token_of, user_of, valid, with_organisation
from marketplace.api.scores import ScoredSuiteSerializer
from marketplace.api.serializers import CapSerializer, Shape
from marketplace.catalog import queries as catalog
from marketplace.doors import spending
from marketplace.measurements import batches, progress, queries, suites
from marketplace.measurements.models import Batch


class SuiteFileSerializer(Shape):
    name = serializers.CharField(default="suite.yaml", max_length=100, help_text="The file's.")
    every = serializers.IntegerField(default=1, min_value=1, max_value=MAX_CASES, help_text="Take every Nth case.")


class BriefSerializer(Shape):
    """All that a team is given of a case."""

    id = serializers.CharField()
    goal = serializers.CharField()
    files = serializers.ListField(child=serializers.CharField())


class MeasureSerializer(CapSerializer):
    team = serializers.CharField()
    version = serializers.IntegerField(required=False, help_text="By default, the latest.")
    suite = serializers.CharField()
    model = serializers.CharField(allow_blank=True, default="")
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="Its wallet pays.")


class TallySerializer(Shape):
    team = serializers.CharField(source="measurement.version.listing.slug")
    passed = serializers.IntegerField()
    scored = serializers.IntegerField()
    cases = serializers.IntegerField()


class BatchSummarySerializer(CapSerializer):
    id = serializers.UUIDField()
    team = serializers.CharField(source="measurement.version.listing.slug")
    version = serializers.IntegerField(source="measurement.version.number")
    suite = serializers.CharField(source="measurement.suite.slug")
    model = serializers.CharField(source="measurement.model")
    state = serializers.CharField(help_text=f"One of {', '.join(Batch.State.values)}.")
    detail = serializers.CharField()
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class BatchSerializer(BatchSummarySerializer):
    spent_micros = serializers.SerializerMethodField()
    tallies = serializers.SerializerMethodField(help_text="The team's, and then those of its baselines.")

    def get_spent_micros(self, batch: Batch) -> int:
        return queries.spend(batch).spent_micros

    @extend_schema_field(TallySerializer(many=True))
    def get_tallies(self, batch: Batch) -> object:
        return TallySerializer(progress.tallies(batch), many=True).data


class Suites(APIView):
    scope = Scope.CREATE
    permission_classes = [IsAuthenticatedOrReadOnly]
    parser_classes = [Bytes]

    @paging.lists(ScoredSuiteSerializer, "suites")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.suites_for(reader_of(request)), ScoredSuiteSerializer, "pk")

    @extend_schema(
        request={"application/octet-stream": bytes},
        responses={201: ScoredSuiteSerializer},
        parameters=[SuiteFileSerializer],
    )
    def post(self, request: Request) -> Response:
        """The body is a suite in YAML, or HumanEval or sanitized MBPP as published."""
        given = valid(SuiteFileSerializer, request.query_params)
        with refusals.about("file"):
            suite = suites.thinned(reading.parse_suite(body_of(request), source=given["name"]), given["every"])
        return Response(ScoredSuiteSerializer(suites.add_own(owner=user_of(request), suite=suite)).data, 201)


class Cases(APIView):
    permission_classes = [AllowAny]

    @paging.lists(BriefSerializer, "suites_cases")
    def get(self, request: Request, suite: str) -> Response:
        stored = queries.suites_seen_by(reader_of(request)).get(slug=suite)
        return paging.page(request, queries.briefs(stored), BriefSerializer)


class Retire(APIView):
    scope = Scope.CREATE

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, suite: str) -> Response:
        suites.retire(suite=user_of(request).suites.get(slug=suite))
        return Response(status=204)


class Batches(APIView):
    scope = Scope.CREATE

    @paging.lists(BatchSummarySerializer, "batches")
    def get(self, request: Request) -> Response:
        public = queries.batches_of(user_of(request)).filter(measurement__version__listing__is_scratch=False)
        return paging.page(request, public, BatchSummarySerializer, "-created_at")

    @extend_schema(request=MeasureSerializer, responses={201: BatchSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Measures a version and the baselines. It spends, so the token needs `run` too."""
        user = user_of(request)
        given = with_organisation(valid(MeasureSerializer, request.data), user)
        version = catalog.latest_version(user=user, slug=given.pop("team"))
        if "version" in given:
            version = catalog.versions_for(user, version.listing).get(number=given["version"])
        given |= {"version": version, "suite": queries.suites_for(user).get(slug=given["suite"])}

        def start(_: UUID) -> UUID:
            with spending.on_work(token_of(request)) as tab:
                batch = batches.start(user=user, **given)
                tab.add(f"batch:{batch.pk}", batch.cap_micros)
            return batch.pk

        return _shown(request, UUID(once(request, start)), 201)


class OneBatch(APIView):
    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, batch_id: UUID) -> Response:
        return _shown(request, batch_id)


class StopBatch(APIView):
    scope = Scope.CREATE

    @extend_schema(request=None, responses=BatchSerializer)
    def post(self, request: Request, batch_id: UUID) -> Response:
        batches.stop(batch=_own(request, batch_id))
        return _shown(request, batch_id)


class ResumeBatch(APIView):
    scope = Scope.CREATE

    @extend_schema(request=CapSerializer, responses=BatchSerializer)
    def post(self, request: Request, batch_id: UUID) -> Response:
        """The cap is for the whole batch, with what it has spent, so this is safe to repeat."""
        batch = _own(request, batch_id)
        if batch.is_private:  # only what started it resumes it, since that has a cap of its own to keep
            raise Http404
        given = valid(CapSerializer, request.data)
        with spending.on_work(token_of(request)) as tab:
            batches.resume(batch=batch, **given)
            tab.add(f"batch:{batch.pk}", batch.cap_micros)
        return _shown(request, batch_id)


def _own(request: Request, batch_id: UUID) -> Batch:
    return queries.batches_of(user_of(request)).get(pk=batch_id)


def _shown(request: Request, batch_id: UUID, status: int = 200) -> Response:
    return Response(BatchSerializer(_own(request, batch_id)).data, status)


routes = [
    path("suites", Suites.as_view()),
    path("suites/<slug:suite>/cases", Cases.as_view()),
    path("suites/<slug:suite>/retire", Retire.as_view()),
    path("batches", Batches.as_view()),
    path("batches/<uuid:batch_id>", OneBatch.as_view()),
    path("batches/<uuid:batch_id>/stop", StopBatch.as_view()),
    path("batches/<uuid:batch_id>/resume", ResumeBatch.as_view()),
]
