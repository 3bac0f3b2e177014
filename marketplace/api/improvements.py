"""A search for a better version of a draft."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.core.money import MAX_MICROS
from agents_runtime.evals.improving import report
from agents_runtime.evals.suite import MAX_CASES
from marketplace.accounts.models import Scope
from marketplace.api import paging, studio
from marketplace.api.requests import IDEMPOTENCY_KEY, once, token_of, user_of, valid, with_organisation
from marketplace.api.serializers import CapSerializer, Shape
from marketplace.doors import spending
from marketplace.improvements import queries, services
from marketplace.improvements.models import Improvement
from marketplace.measurements.queries import suites_for


class SizesSerializer(Shape):
    cases = serializers.IntegerField(required=False, min_value=1, max_value=MAX_CASES)
    generations = serializers.IntegerField(required=False, min_value=1)
    proposals = serializers.IntegerField(required=False, min_value=1, help_text="In each generation.")
    case_cap_micros = serializers.IntegerField(required=False, min_value=1, max_value=MAX_MICROS)


class ImproveSerializer(CapSerializer, studio.RevisionSerializer):
    suite = serializers.CharField()
    sizes = SizesSerializer(required=False)
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="Its wallet pays.")


class GoOnSerializer(Shape):
    confirm = serializers.BooleanField(source="ends_tuning", default=False, help_text="Only confirm the best so far.")


class ImprovementSummarySerializer(CapSerializer):
    id = serializers.UUIDField()
    title = serializers.CharField()
    suite = serializers.CharField(source="suite.slug")
    model = serializers.CharField()
    state = serializers.CharField(help_text=f"One of {', '.join(Improvement.State.values)}.")
    detail = serializers.CharField()
    verdict = serializers.CharField(help_text="gain, no_real_gain, or empty until it has finished.")
    created_at = serializers.DateTimeField()


class ImprovementSerializer(ImprovementSummarySerializer):
    spent_micros = serializers.SerializerMethodField()
    reason = serializers.SerializerMethodField(help_text="For the verdict.")
    diff = serializers.SerializerMethodField(help_text="From the original to the best so far.")

    def get_spent_micros(self, improvement: Improvement) -> int:
        return queries.spent_micros(improvement)

    def get_reason(self, improvement: Improvement) -> str:
        return report.reason(improvement.record) if improvement.record.verdict else ""

    def get_diff(self, improvement: Improvement) -> str:
        return report.diff(improvement.record)


class _Creating(APIView):
    scope = Scope.CREATE


class Improve(_Creating):
    @extend_schema(request=ImproveSerializer, responses={201: ImprovementSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request, draft_id: UUID) -> Response:
        """It spends, so the token needs `run` too."""
        user, draft = user_of(request), studio.own_draft(request, draft_id)
        given = with_organisation(valid(ImproveSerializer, request.data), user)
        given |= {"suite": suites_for(user).get(slug=given["suite"]), "sizes": services.Sizes(**given.get("sizes", {}))}

        def start(_: UUID) -> UUID:
            with spending.on_work(token_of(request)) as tab:
                improvement = services.start(draft=draft, **given)
                tab.add(f"improvement:{improvement.pk}", improvement.cap_micros)
            return improvement.pk

        return _shown(request, UUID(once(request, start)), 201)


class Improvements(APIView):
    @paging.lists(ImprovementSummarySerializer, "improvements")
    def get(self, request: Request) -> Response:
        own = queries.improvements_of(user_of(request)).defer("record_json")
        return paging.page(request, own, ImprovementSummarySerializer, "-created_at")


class OneImprovement(APIView):
    @extend_schema(responses=ImprovementSerializer)
    def get(self, request: Request, improvement_id: UUID) -> Response:
        return _shown(request, improvement_id)


class StopImprovement(_Creating):
    @extend_schema(request=None, responses=ImprovementSerializer)
    def post(self, request: Request, improvement_id: UUID) -> Response:
        services.stop(improvement=_own(request, improvement_id))
        return _shown(request, improvement_id)


class ResumeImprovement(_Creating):
    @extend_schema(request=GoOnSerializer, responses=ImprovementSerializer)
    def post(self, request: Request, improvement_id: UUID) -> Response:
        """Under the same cap, so this is safe to repeat."""
        improvement, given = _own(request, improvement_id), valid(GoOnSerializer, request.data)
        with spending.on_work(token_of(request)) as tab:
            services.resume(improvement=improvement, **given)
            tab.add(f"improvement:{improvement.pk}", improvement.cap_micros)
        return _shown(request, improvement_id)


class ImprovedDraft(_Creating):
    @extend_schema(request=None, responses=studio.TeamDraftSerializer)
    def post(self, request: Request, improvement_id: UUID) -> Response:
        """The better version, as a draft."""
        return studio.shown(services.open_draft(improvement=_own(request, improvement_id)))


def _own(request: Request, improvement_id: UUID) -> Improvement:
    return queries.improvements_of(user_of(request)).get(pk=improvement_id)


def _shown(request: Request, improvement_id: UUID, status: int = 200) -> Response:
    return Response(ImprovementSerializer(_own(request, improvement_id)).data, status)


routes = [
    path("studio/drafts/<uuid:draft_id>/improve", Improve.as_view()),
    path("improvements", Improvements.as_view()),
    path("improvements/<uuid:improvement_id>", OneImprovement.as_view()),
    path("improvements/<uuid:improvement_id>/stop", StopImprovement.as_view()),
    path("improvements/<uuid:improvement_id>/resume", ResumeImprovement.as_view()),
    path("improvements/<uuid:improvement_id>/draft", ImprovedDraft.as_view()),
]
