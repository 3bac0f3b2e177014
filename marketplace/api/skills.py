"""The skills that teams have made for a buyer, and those that are published."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import reader_of, user_of, valid
from marketplace.api.serializers import Shape
from marketplace.skills import queries, releases, services
from marketplace.skills.models import SkillVersion


class _SkillSerializer(Shape):
    name = serializers.CharField()
    description = serializers.CharField(source="skill.description")
    code = serializers.CharField(source="skill.code")
    hosts = serializers.ListField(source="skill.hosts", child=serializers.CharField(), help_text="That it may reach.")


class OwnSkillSerializer(_SkillSerializer):
    version = serializers.IntegerField()


class ReleaseSerializer(_SkillSerializer):
    id = serializers.UUIDField()
    licence = serializers.CharField()
    state = serializers.CharField()


class PublishSkillSerializer(Shape):
    licence = serializers.CharField()


class Skills(APIView):
    @paging.lists(OwnSkillSerializer, "skills")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.newest(owner_id=user_of(request).pk), OwnSkillSerializer)


class OneSkill(APIView):
    scope = Scope.MANAGE

    @paging.lists(OwnSkillSerializer, "skills_versions")
    def get(self, request: Request, name: str) -> Response:
        """Its versions."""
        return paging.page(request, _versions(request, name), OwnSkillSerializer)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        _versions(request, name)
        services.delete(owner_id=user_of(request).pk, name=name)
        return Response(status=204)


class PublishSkill(APIView):
    scope = Scope.CREATE

    @extend_schema(request=PublishSkillSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, name: str, version: int) -> Response:
        skill = _versions(request, name).get(version=version).skill
        release = releases.submit(user=user_of(request), skill=skill, **valid(PublishSkillSerializer, request.data))
        return Response(ReleaseSerializer(release).data, 201)


class Releases(APIView):
    permission_classes = [AllowAny]

    @paging.lists(ReleaseSerializer, "published_skills")
    def get(self, request: Request) -> Response:
        return paging.page(request, releases.offered(), ReleaseSerializer, "-submitted_at")


class OneRelease(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=ReleaseSerializer)
    def get(self, request: Request, release_id: UUID) -> Response:
        return Response(ReleaseSerializer(releases.reachable_by(reader_of(request)).get(pk=release_id)).data)


class Take(APIView):
    scope = Scope.MANAGE

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, release_id: UUID) -> Response:
        """Adds it to your skills, which approves its hosts."""
        releases.take(user=user_of(request), release=releases.reachable_by(user_of(request)).get(pk=release_id))
        return Response(status=204)


class WithdrawRelease(APIView):
    scope = Scope.CREATE

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, release_id: UUID) -> Response:
        releases.withdraw(release=user_of(request).skill_releases.get(pk=release_id))
        return Response(status=204)


def _versions(request: Request, name: str) -> QuerySet[SkillVersion]:
    if not (versions := queries.versions(owner_id=user_of(request).pk, name=name)).exists():
        raise Http404
    return versions


routes = [
    path("skills", Skills.as_view()),
    path("skills/<slug:name>", OneSkill.as_view()),
    path("skills/<slug:name>/<int:version>/publish", PublishSkill.as_view()),
    path("published-skills", Releases.as_view()),
    path("published-skills/<uuid:release_id>", OneRelease.as_view()),
    path("published-skills/<uuid:release_id>/take", Take.as_view()),
    path("published-skills/<uuid:release_id>/withdraw", WithdrawRelease.as_view()),
]
