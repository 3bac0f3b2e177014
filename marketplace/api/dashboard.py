"""A creator's teams, and how they are doing."""

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.api import paging
from marketplace.api.requests import user_of, valid
from marketplace.api.serializers import Shape, TeamSerializer
from marketplace.evidence import activity
from marketplace.studio import queries


class OwnTeamSerializer(TeamSerializer):
    newest_version = serializers.IntegerField(source="newest_number")
    newest_state = serializers.CharField()


class PeriodSerializer(Shape):
    days = serializers.ChoiceField(activity.PERIODS_IN_DAYS, default=30)
    team = serializers.CharField(required=False, help_text="By default, all of yours together.")


class DaySerializer(Shape):
    day = serializers.DateField()
    installs = serializers.IntegerField(source="tally.installs")
    under_way = serializers.IntegerField(source="tally.under_way")
    succeeded = serializers.IntegerField(source="tally.succeeded")
    failures = serializers.DictField(source="tally.failures", child=serializers.IntegerField(), help_text="By reason.")


class OwnTeams(APIView):
    @paging.lists(OwnTeamSerializer, "studio_teams")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.teams_of(user_of(request)), OwnTeamSerializer)


class Activity(APIView):
    @extend_schema(parameters=[PeriodSerializer], responses=paging.list_of(DaySerializer))
    def get(self, request: Request) -> Response:
        user, given = user_of(request), valid(PeriodSerializer, request.query_params)
        listing = activity.teams_of(user).get(slug=given["team"]) if "team" in given else None
        found = activity.of(user, listing=listing, days=given["days"], today=timezone.now().date())
        days = [{"day": day, "tally": tally} for day, tally in found.by_day.items()]
        return Response({"results": DaySerializer(days, many=True).data, "next": None})


routes = [path("studio/teams", OwnTeams.as_view()), path("studio/activity", Activity.as_view())]
