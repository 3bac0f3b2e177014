"""Finding a team, reading about it, and saving one."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.core.text import printable
from marketplace.accounts.models import Scope, User
from marketplace.api import paging, scores
from marketplace.api import serializers as shapes
from marketplace.api.requests import reader_of, user_of, valid, with_organisation
from marketplace.catalog import browsing, permissions
from marketplace.catalog import queries as catalog
from marketplace.catalog.services import save_private_team
from marketplace.scores import boards
from marketplace.studio.publishing import clean_notes

MAX_FILTERED = 1_000
MAX_JOB_CHARS = 8_000


class FiltersSerializer(shapes.Shape):
    category = serializers.ChoiceField(list(browsing.CATEGORIES), required=False)
    tag = serializers.ListField(
        source="tags", child=serializers.CharField(max_length=30), max_length=10, required=False
    )
    max_cost_micros = serializers.IntegerField(
        min_value=1, max_value=10**12, required=False, help_text="Of a typical run."
    )
    min_stars = serializers.IntegerField(min_value=1, max_value=5, required=False)
    without = serializers.ListField(child=serializers.ChoiceField(permissions.Kind.values), required=False)


class TeamSearchSerializer(scores.WhichModelSerializer):
    sort = serializers.ChoiceField([each for each in browsing.Sort.values if each], default="", allow_blank=True)
    suite = serializers.CharField(default="", allow_blank=True, help_text="With `model`, the leaderboard to sort by.")


class JobSerializer(shapes.Shape):
    goal = serializers.CharField(max_length=MAX_JOB_CHARS)


class Teams(APIView):
    scope = Scope.CREATE
    permission_classes = [IsAuthenticatedOrReadOnly]

    @paging.lists(
        scores.FoundTeamSerializer, "teams", OpenApiParameter("q", str), TeamSearchSerializer, FiltersSerializer
    )
    def get(self, request: Request) -> Response:
        """Public teams, your own and your organisations'. With words, the best match is first."""
        user, words = reader_of(request), request.query_params.get("q", "").strip()
        given = valid(TeamSearchSerializer, request.query_params)
        filters, sort = valid(FiltersSerializer, request.query_params), given["sort"]
        if not (words or sort or filters):
            return paging.page(request, catalog.visible_to(user), scores.FoundTeamSerializer, "id")
        is_by_score = sort == browsing.Sort.SCORE
        board = is_by_score and boards.to_sort_by(boards.of_the_store(), suite=given["suite"], model=given["model"])
        standings = boards.standings(board) if board else {}
        ids, pages = _found(user, words, "" if is_by_score else sort, filters), paging.BestFirst()
        scored_first = dict.fromkeys([*filter(set(ids).__contains__, standings), *ids])
        listings = browsing.in_brief(pages.page_of(list(scored_first), request))
        return pages.get_paginated_response(
            scores.FoundTeamSerializer(listings, many=True, context={"scores": standings}).data
        )

    @extend_schema(request=shapes.SaveTeamSerializer, responses={201: scores.ComparedTeamSerializer})
    def post(self, request: Request) -> Response:
        """Saves a private team. The same `name` again adds a version."""
        given = with_organisation(valid(shapes.SaveTeamSerializer, request.data), user_of(request))
        version = save_private_team(owner=user_of(request), notes=clean_notes(given.pop("notes")), **given)
        return Response(scores.ComparedTeamSerializer(version).data, 201)


class OneTeam(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=shapes.TeamVersionSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.TeamVersionSerializer(catalog.latest_version(user=reader_of(request), slug=slug)).data)


class Suggestions(APIView):
    scope = Scope.READ
    permission_classes = [AllowAny]

    @extend_schema(request=JobSerializer, responses=paging.list_of(shapes.TeamSerializer))
    def post(self, request: Request) -> Response:
        """Teams for a job, which can be too long and too private for an address."""
        found = browsing.suggest(user=reader_of(request), job=valid(JobSerializer, request.data)["goal"])
        return Response({"results": shapes.TeamSerializer(found, many=True).data, "next": None})


def _found(user: User | None, words: str, sort: str, filters: dict[str, Any]) -> list[int]:
    if not (sort or filters):
        return browsing.look_up(user=user, words=words)
    wanted = browsing.Wanted(words=printable(words), sort=sort or browsing.Sort.BEST, **filters)
    return browsing.browse(user=user, wanted=wanted, most=MAX_FILTERED).ids[:MAX_FILTERED]


routes = [
    path("teams", Teams.as_view()),
    path("teams/<slug:slug>", OneTeam.as_view()),
    path("suggestions", Suggestions.as_view()),
]
