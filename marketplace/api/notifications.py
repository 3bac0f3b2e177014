"""Webhooks with their log of deliveries, and when to send e-mail."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import user_of, valid
from marketplace.api.serializers import Shape
from marketplace.notifications import endpoints, telling
from marketplace.notifications.models import Delivery, Endpoint, MailSettings, Topic


class NewWebhookSerializer(Shape):
    url = serializers.CharField()
    events = serializers.ListField(source="topics", child=serializers.ChoiceField(Topic.values), default=Topic.values)


class WebhookSerializer(NewWebhookSerializer):
    id = serializers.UUIDField()
    disabled_for = serializers.CharField(help_text="Empty while it is in use.")
    secret = serializers.SerializerMethodField(help_text="To check signatures with. Shown only when it is made.")

    def get_secret(self, endpoint: Endpoint) -> str | None:
        return self.context.get("secret")


class AttemptSerializer(Shape):
    at = serializers.DateTimeField()
    status = serializers.IntegerField(allow_null=True)
    error = serializers.CharField()


class WebhookDeliverySerializer(Shape):
    id = serializers.UUIDField()
    message_id = serializers.CharField(help_text="Sent as `webhook-id`.")
    event = serializers.CharField(source="topic")
    body = serializers.CharField()
    state = serializers.CharField(help_text=f"One of {', '.join(Delivery.State.values)}.")
    attempts = AttemptSerializer(many=True)
    due_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class MailSerializer(Shape):
    on_end = serializers.ChoiceField(MailSettings.OnEnd.values)


class _Managing(APIView):
    scope = reading_scope = Scope.MANAGE  # an address can itself be a secret


class Webhooks(_Managing):
    @paging.lists(WebhookSerializer, "webhooks")
    def get(self, request: Request) -> Response:
        return paging.page(request, endpoints.kept_by(user_of(request)), WebhookSerializer, "-created_at")

    @extend_schema(request=NewWebhookSerializer, responses={201: WebhookSerializer})
    def post(self, request: Request) -> Response:
        endpoint, secret = endpoints.add(owner=user_of(request), **valid(NewWebhookSerializer, request.data))
        return Response(WebhookSerializer(endpoint, context={"secret": secret}).data, 201)


class OneWebhook(_Managing):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, endpoint_id: UUID) -> Response:
        endpoints.remove(endpoint=_own(request, endpoint_id))
        return Response(status=204)


class Ping(_Managing):
    @extend_schema(request=None, responses={202: WebhookDeliverySerializer})
    def post(self, request: Request, endpoint_id: UUID) -> Response:
        """Sends a test, and turns a disabled webhook on again."""
        return Response(WebhookDeliverySerializer(endpoints.ping(endpoint=_own(request, endpoint_id))).data, 202)


class Deliveries(_Managing):
    @paging.lists(WebhookDeliverySerializer, "webhooks_deliveries")
    def get(self, request: Request, endpoint_id: UUID) -> Response:
        return paging.page(
            request, _own(request, endpoint_id).deliveries.all(), WebhookDeliverySerializer, "-created_at"
        )


class SendAgain(_Managing):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, endpoint_id: UUID, delivery_id: UUID) -> Response:
        endpoints.send_again(delivery=_own(request, endpoint_id).deliveries.get(pk=delivery_id))
        return Response(status=202)


class Mail(APIView):
    scope = Scope.MANAGE

    @extend_schema(responses=MailSerializer)
    def get(self, request: Request) -> Response:
        return Response({"on_end": telling.mail_on_end(user_of(request))})

    @extend_schema(request=MailSerializer, responses=MailSerializer)
    def put(self, request: Request) -> Response:
        telling.choose_mail(user=user_of(request), **valid(MailSerializer, request.data))
        return self.get(request)


def _own(request: Request, endpoint_id: UUID) -> Endpoint:
    return endpoints.kept_by(user_of(request)).get(pk=endpoint_id)


routes = [
    path("webhooks", Webhooks.as_view()),
    path("webhooks/<uuid:endpoint_id>", OneWebhook.as_view()),
    path("webhooks/<uuid:endpoint_id>/ping", Ping.as_view()),
    path("webhooks/<uuid:endpoint_id>/deliveries", Deliveries.as_view()),
    path("webhooks/<uuid:endpoint_id>/deliveries/<uuid:delivery_id>/retry", SendAgain.as_view()),
    path("me/mail", Mail.as_view()),
]
