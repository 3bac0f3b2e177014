"""The team format's JSON Schema, for the studio's editor and anybody's own."""

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from agents_runtime.template.schema import json_schema


@require_safe
@cache_control(public=True, max_age=600)
def team_schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(json_schema(), headers={"Access-Control-Allow-Origin": "*"})


routes = [path("schema/team.json", team_schema, name="team-schema")]
