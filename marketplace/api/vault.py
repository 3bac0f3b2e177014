"""A buyer's secrets and model keys: added, replaced and deleted, and never shown."""

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.tools.secrets import DEFAULT_HEADER
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import user_of, valid
from marketplace.api.serializers import Shape
from marketplace.runs import own_keys
from marketplace.vault import model_keys, queries, services


class NewSecretSerializer(Shape):
    host = serializers.CharField()
    header = serializers.CharField(default=DEFAULT_HEADER)
    value = serializers.CharField(help_text="The header's whole value, such as `Bearer KEY`.")


class SecretSerializer(Shape):
    id = serializers.IntegerField()
    host = serializers.CharField()
    header = serializers.CharField()
    saved_at = serializers.DateTimeField()


class NewModelKeySerializer(Shape):
    url = serializers.CharField(help_text="One of /providers.")
    key = serializers.CharField()


class ModelKeySerializer(Shape):
    id = serializers.IntegerField()
    url = serializers.CharField()
    saved_at = serializers.DateTimeField()


class _Managing(APIView):
    scope = Scope.MANAGE


class Secrets(_Managing):
    @paging.lists(SecretSerializer, "secrets")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.kept_by(user_of(request)), SecretSerializer)

    @extend_schema(request=NewSecretSerializer, responses={201: SecretSerializer})
    def post(self, request: Request) -> Response:
        """It replaces the one for that host and header."""
        saved, _ = services.save(owner=user_of(request), now=timezone.now(), **valid(NewSecretSerializer, request.data))
        return Response(SecretSerializer(saved).data, 201)


class OneSecret(_Managing):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, secret_id: int) -> Response:
        services.delete(secret=queries.kept_by(user_of(request)).get(pk=secret_id))
        return Response(status=204)


class ModelKeys(_Managing):
    @paging.lists(ModelKeySerializer, "model_keys")
    def get(self, request: Request) -> Response:
        return paging.page(request, model_keys.kept_by(user_of(request)), ModelKeySerializer)

    @extend_schema(request=NewModelKeySerializer, responses={201: ModelKeySerializer})
    def post(self, request: Request) -> Response:
        saved = own_keys.save(owner=user_of(request), now=timezone.now(), **valid(NewModelKeySerializer, request.data))
        return Response(ModelKeySerializer(saved).data, 201)


class OneModelKey(_Managing):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, key_id: int) -> Response:
        model_keys.delete(key=model_keys.kept_by(user_of(request)).get(pk=key_id))
        return Response(status=204)


routes = [
    path("secrets", Secrets.as_view()),
    path("secrets/<int:secret_id>", OneSecret.as_view()),
    path("model-keys", ModelKeys.as_view()),
    path("model-keys/<int:key_id>", OneModelKey.as_view()),
]
