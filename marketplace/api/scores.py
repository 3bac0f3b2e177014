"""Scores and leaderboards. They can only be read, and need no token."""

from typing import Any

from django.http import Http404
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.summary import Summary
from marketplace import links
from marketplace.api.paging import CURSOR, BestFirst, list_of
from marketplace.api.requests import reader_of, valid
from marketplace.api.serializers import PriceSerializer, SavedTeamSerializer, Shape, TeamSerializer
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing, Version
from marketplace.scores import boards, comparisons, queries, reports


class _Model(serializers.Field[Any, Any, Any, Any]):
    def to_representation(self, value: Summary | Result) -> dict[str, Any]:
        return value.model_dump(mode="json")


@extend_schema_field(Summary)  # type: ignore[arg-type]  # it does take a pydantic model
class SummaryField(_Model):
    pass


@extend_schema_field(Result)  # type: ignore[arg-type]
class ResultField(_Model):
    pass


class ScoredSuiteSerializer(Shape):
    slug = serializers.CharField()
    title = serializers.CharField()
    cases = serializers.IntegerField(source="case_count")
    case_cap_micros = serializers.IntegerField()
    is_creators_own = serializers.BooleanField(help_text="The team's creator added it, and knows its hidden checks.")
    is_model_judged = serializers.BooleanField()
    retired_at = serializers.DateTimeField(allow_null=True)


class BoardSerializer(Shape):
    suite = ScoredSuiteSerializer()
    model = serializers.CharField()


class DifferenceSerializer(Shape):
    gained = serializers.IntegerField(help_text="Cases that this version passed and the other did not.")
    lost = serializers.IntegerField()
    p_value = serializers.FloatField(help_text="Of McNemar's exact test, two-sided.")
    is_beyond_chance = serializers.BooleanField()


class ScoredSerializer(Shape):
    id = serializers.IntegerField(source="score.pk")
    team = serializers.CharField(source="score.version.listing.slug")
    version = serializers.IntegerField(source="score.version.number")
    finished_at = serializers.DateTimeField(source="score.finished_at")


class BaselineSerializer(ScoredSerializer):
    summary = SummaryField()
    difference = DifferenceSerializer(source="lead")


class ScoreSerializer(ScoredSerializer):
    suite = ScoredSuiteSerializer(source="score.suite")
    model = serializers.CharField(source="score.model")
    summary = SummaryField()
    baselines = BaselineSerializer(many=True)


class OutcomeSerializer(Shape):
    result = ResultField()
    replay = serializers.SerializerMethodField(help_text="The page of its run; null once that has been erased.")

    def get_replay(self, outcome: reports.Outcome) -> str | None:
        run_id = outcome.run_id
        return links.absolute(self.context["request"], reverse("measured-run", args=[run_id])) if run_id else None


class ScoredCaseSerializer(Shape):
    case = serializers.CharField()
    teams = serializers.DictField(child=OutcomeSerializer(), help_text="By slug: the team, and each baseline.")


class StandingSerializer(ScoredSerializer):
    rank = serializers.IntegerField()
    title = serializers.CharField(source="score.version.listing.title")
    passed = serializers.IntegerField(source="score.passed")
    total = serializers.IntegerField(source="score.total")
    interval = serializers.ListField(child=serializers.FloatField(), help_text="Wilson's, at 95%.")
    spent_micros = serializers.IntegerField(source="score.spent_micros", help_text="Without the team's fee.")
    cost_per_success_micros = serializers.IntegerField(allow_null=True)
    price = PriceSerializer(source="score.version.listing")
    is_on_frontier = serializers.BooleanField()
    is_baseline = serializers.BooleanField()


class LeaderboardSerializer(BoardSerializer):
    results = StandingSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class BriefScoreSerializer(Shape):
    id = serializers.IntegerField(source="pk")
    suite = ScoredSuiteSerializer()
    model = serializers.CharField()
    passed = serializers.IntegerField()
    total = serializers.IntegerField()
    spent_micros = serializers.IntegerField()


class FoundTeamSerializer(TeamSerializer):
    score = BriefScoreSerializer(required=False, help_text="Only with `sort=score`, and for a team that has one.")

    def to_representation(self, listing: Listing) -> dict[str, Any]:
        score = self.context.get("scores", {}).get(listing.pk)
        return super().to_representation(listing) | ({"score": BriefScoreSerializer(score).data} if score else {})


class PairSerializer(Shape):
    suite = ScoredSuiteSerializer(source="before.suite")
    model = serializers.CharField(source="before.model")
    passed_before = serializers.IntegerField(source="before.passed")
    passed = serializers.IntegerField(source="after.passed", allow_null=True)
    difference = DifferenceSerializer(allow_null=True)


class ComparisonSerializer(Shape):
    finding = serializers.ChoiceField([each.value for each in comparisons.Finding])
    message = serializers.CharField(source="headline")
    against_version = serializers.IntegerField(source="before.number")
    suites = PairSerializer(source="pairs", many=True)


class ComparedTeamSerializer(SavedTeamSerializer):
    comparison = ComparisonSerializer(required=False, help_text="Only if an earlier version has a score.")

    def to_representation(self, version: Version) -> dict[str, Any]:
        found = comparisons.of_version(version)
        return super().to_representation(version) | ({"comparison": ComparisonSerializer(found).data} if found else {})


class WhichVersionSerializer(Shape):
    version = serializers.IntegerField(min_value=1, required=False, help_text="By default, the one that you would run.")


class WhichModelSerializer(Shape):
    model = serializers.CharField(default="", allow_blank=True)


class _Public(APIView):
    permission_classes = [AllowAny]


class TeamScores(_Public):
    @extend_schema(parameters=[WhichVersionSerializer, CURSOR], responses=list_of(ScoreSerializer))
    def get(self, request: Request, slug: str) -> Response:
        user, pages = reader_of(request), BestFirst()
        version = catalog.latest_version(user=user, slug=slug)
        if number := valid(WhichVersionSerializer, request.query_params).get("version"):
            version = catalog.versions_for(user, version.listing).get(number=number)
        scores = pages.page_of(queries.of_version(user, version), request)
        return pages.get_paginated_response(ScoreSerializer([reports.of(each) for each in scores], many=True).data)


class ScoreCases(_Public):
    @extend_schema(parameters=[CURSOR], responses=list_of(ScoredCaseSerializer))
    def get(self, request: Request, slug: str, score_id: int) -> Response:
        score, pages = (
            queries.readable_by(reader_of(request)).get(pk=score_id, version__listing__slug=slug),
            BestFirst(),
        )
        cases = pages.page_of(list(score.attempts.values_list("case", flat=True)), request)
        by_team = {
            each.score.version.listing.slug: reports.outcomes(each.score, cases) for each in reports.of(score).columns
        }
        rows = [
            {"case": case, "teams": {team: outcomes[at] for team, outcomes in by_team.items()}}
            for at, case in enumerate(cases)
        ]
        return pages.get_paginated_response(ScoredCaseSerializer(rows, many=True, context={"request": request}).data)


class Leaderboards(_Public):
    @extend_schema(operation_id="leaderboards_list", parameters=[CURSOR], responses=list_of(BoardSerializer))
    def get(self, request: Request) -> Response:
        pages = BestFirst()
        return pages.get_paginated_response(
            BoardSerializer(pages.page_of(boards.of_the_store(), request), many=True).data
        )


class Leaderboard(_Public):
    @extend_schema(parameters=[WhichModelSerializer, CURSOR], responses=LeaderboardSerializer)
    def get(self, request: Request, suite: str) -> Response:
        if not (board := boards.among(boards.of_suite(suite), **valid(WhichModelSerializer, request.query_params))):
            raise Http404
        pages = BestFirst()
        entries = pages.page_of(boards.entries(board), request)
        return Response(LeaderboardSerializer({**vars(board), "results": entries, "next": pages.get_next_link()}).data)


routes = [
    path("teams/<slug:slug>/scores", TeamScores.as_view()),
    path("teams/<slug:slug>/scores/<int:score_id>/cases", ScoreCases.as_view()),
    path("leaderboards", Leaderboards.as_view()),
    path("leaderboards/<slug:suite>", Leaderboard.as_view()),
]
