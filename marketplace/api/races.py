"""Two teams on one goal."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope, User
from marketplace.api import run_shapes
from marketplace.api import serializers as shapes
from marketplace.api.paging import NewestFirst
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, token_of, user_of, valid, with_organisation, with_terms
from marketplace.doors import spending
from marketplace.installs import launching
from marketplace.organisations.models import Organisation
from marketplace.races import queries, results, services
from marketplace.races.models import SIDES, Race
from marketplace.runs.models import Run


class EntrantSerializer(shapes.PricedSerializer):
    team = serializers.CharField()
    inputs = serializers.DictField(child=shapes.InputValueField(), required=False)
    grants = shapes.GrantsSerializer(required=False)


class StartRaceSerializer(shapes.Shape):
    goal = serializers.CharField(allow_blank=True)
    checks = shapes.ChecksField(required=False, help_text="Hidden from both teams. Without them, nobody wins.")
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="Its wallet pays for both.")
    first = EntrantSerializer()
    second = EntrantSerializer()


class RacingRunSerializer(run_shapes.RunSummarySerializer):
    seconds = serializers.SerializerMethodField(help_text="From the launch to its end, or to now.")

    def get_seconds(self, run: Run) -> int:
        return queries.seconds_taken(run)


class RaceResultSerializer(shapes.Shape):
    state = serializers.CharField(help_text=f"One of {', '.join(results.State)}.")
    winner = serializers.UUIDField(source="winner.pk", allow_null=True, help_text="The id of a run.")
    reason = serializers.CharField()


class RaceSerializer(shapes.Shape):
    id = serializers.UUIDField()
    goal = serializers.CharField(source="first.goal")
    created_at = serializers.DateTimeField()
    result = serializers.SerializerMethodField()
    first = RacingRunSerializer()
    second = RacingRunSerializer()

    @extend_schema_field(RaceResultSerializer)
    def get_result(self, race: Race) -> dict[str, Any]:
        return dict(RaceResultSerializer(results.result_of(race)).data)


class Races(ListAPIView[Race]):
    scope = Scope.RUN
    queryset = Race.objects.none()  # for the schema
    serializer_class = RaceSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Race]:
        return queries.races_of(user_of(self.request))

    @extend_schema(request=StartRaceSerializer, responses={201: RaceSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        user = user_of(request)
        given = with_organisation(valid(StartRaceSerializer, request.data), user)
        given |= {side: _entrant(user, given[side], given.get("organisation")) for side in SIDES}
        with spending.within_limit(token_of(request)) as tab:
            race = services.start(user=user, idempotency_key=key_of(request), **given)
            tab.add_run(race.first)
            tab.add_run(race.second)
        return Response(RaceSerializer(_own(request, race.pk)).data, 201)


class OneRace(APIView):
    @extend_schema(responses=RaceSerializer)
    def get(self, request: Request, race_id: UUID) -> Response:
        return Response(RaceSerializer(_own(request, race_id)).data)


class StopRace(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses=RaceSerializer)
    def post(self, request: Request, race_id: UUID) -> Response:
        services.stop(race=_own(request, race_id))
        return Response(RaceSerializer(_own(request, race_id)).data)


def _own(request: Request, race_id: UUID) -> Race:
    return queries.races_of(user_of(request)).get(pk=race_id)


def _entrant(user: User, given: dict[str, Any], organisation: Organisation | None) -> services.Entrant:
    given = with_terms(given, user)
    slug = given.pop("team")
    return services.Entrant(**launching.as_installed(user=user, slug=slug, organisation=organisation, **given))


routes = [
    path("races", Races.as_view()),
    path("races/<uuid:race_id>", OneRace.as_view()),
    path("races/<uuid:race_id>/stop", StopRace.as_view()),
]
