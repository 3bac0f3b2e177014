"""Whom a token speaks for, and creators' profiles."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts import profiles, standing, tokens
from marketplace.accounts.models import ApiToken, Scope
from marketplace.api import paging
from marketplace.api.requests import token_of, user_of, valid
from marketplace.api.serializers import Shape, TeamSerializer
from marketplace.catalog.queries import in_the_store
from marketplace.doors import spending


class ProfileSerializer(Shape):
    handle = serializers.CharField()
    name = serializers.CharField()
    about = serializers.CharField(allow_blank=True, default="")


class TokenSerializer(Shape):
    name = serializers.CharField()
    scopes = serializers.ListField(source="allowed", child=serializers.ChoiceField(Scope.values))
    expires_at = serializers.DateTimeField(allow_null=True)
    limit_micros = serializers.IntegerField(allow_null=True)
    used_micros = serializers.SerializerMethodField(help_text="Of its limit, if it has one.")

    def get_used_micros(self, token: ApiToken) -> int | None:
        return None if token.limit_micros is None else spending.used_micros(token)


class MeSerializer(Shape):
    email = serializers.CharField()
    is_verified = serializers.BooleanField()
    profile = ProfileSerializer(allow_null=True)
    token = TokenSerializer(help_text="The one that asks.")


class Me(APIView):
    reading_scope = None

    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        user = user_of(request)
        known = {"email": user.email, "is_verified": standing.is_verified(user), "profile": profiles.of(user)}
        return Response(MeSerializer(known | {"token": token_of(request)}).data)


class MyToken(APIView):
    scope = None

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revokes the token that asks."""
        tokens.revoke(token=token_of(request))
        return Response(status=204)


class MyProfile(APIView):
    scope = Scope.CREATE

    @extend_schema(request=ProfileSerializer, responses=ProfileSerializer)
    def put(self, request: Request) -> Response:
        """A team can be offered to strangers only by someone who has one."""
        saved = profiles.save(user=user_of(request), **valid(ProfileSerializer, request.data))
        return Response(ProfileSerializer(saved).data)


class Creator(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=ProfileSerializer)
    def get(self, request: Request, handle: str) -> Response:
        return Response(ProfileSerializer(profiles.on_show().get(handle=handle.lower())).data)


class CreatorsTeams(APIView):
    permission_classes = [AllowAny]

    @paging.lists(TeamSerializer, "creators_teams")
    def get(self, request: Request, handle: str) -> Response:
        owner_id = profiles.on_show().get(handle=handle.lower()).user_id
        return paging.page(request, in_the_store().filter(owner=owner_id), TeamSerializer)


routes = [
    path("me", Me.as_view()),
    path("me/token", MyToken.as_view()),
    path("me/profile", MyProfile.as_view()),
    path("creators/<slug:handle>", Creator.as_view()),
    path("creators/<slug:handle>/teams", CreatorsTeams.as_view()),
]
