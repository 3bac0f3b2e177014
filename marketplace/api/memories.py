"""What each team remembers for a buyer."""

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.core.memory import MAX_QUERY_CHARS
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import user_of, valid
from marketplace.api.serializers import Shape
from marketplace.catalog.models import Listing
from marketplace.memories import queries, services


class RememberingTeamSerializer(Shape):
    team = serializers.CharField(source="slug")
    remembered = serializers.IntegerField()


class MemorySearchSerializer(Shape):
    q = serializers.CharField(allow_blank=True, default="", max_length=MAX_QUERY_CHARS)


class MemorySerializer(Shape):
    id = serializers.IntegerField()
    kind = serializers.CharField(source="note.kind")
    text = serializers.CharField(source="note.text")
    fades_at = serializers.DateTimeField()


class RememberingTeams(APIView):
    @paging.lists(RememberingTeamSerializer, "memories")
    def get(self, request: Request) -> Response:
        teams = queries.teams_that_remember(user_of(request), timezone.now())
        return paging.page(request, teams, RememberingTeamSerializer)


class Memories(APIView):
    scope = Scope.MANAGE

    @paging.lists(MemorySerializer, "memories_of_team", MemorySearchSerializer)
    def get(self, request: Request, slug: str) -> Response:
        listing, words = _remembering(request, slug), valid(MemorySearchSerializer, request.query_params)["q"]
        found = queries.memories_of(user_of(request), listing, words, timezone.now())
        return paging.page(request, found, MemorySerializer)

    @extend_schema(operation_id="memories_destroy_all", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        services.forget(owner=user_of(request), listing=_remembering(request, slug), memory_id=None)
        return Response(status=204)


class OneMemory(APIView):
    scope = Scope.MANAGE

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, memory_id: int) -> Response:
        services.forget(owner=user_of(request), listing=_remembering(request, slug), memory_id=memory_id)
        return Response(status=204)


def _remembering(request: Request, slug: str) -> Listing:
    return queries.teams_that_remember(user_of(request), timezone.now()).get(slug=slug)


routes = [
    path("memories", RememberingTeams.as_view()),
    path("memories/<slug:slug>", Memories.as_view()),
    path("memories/<slug:slug>/<int:memory_id>", OneMemory.as_view()),
]
