"""Triggers, and the secret address that a sender calls."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace import links
from marketplace.accounts.models import Scope
from marketplace.api import errors, paging
from marketplace.api import serializers as shapes
from marketplace.api.requests import user_of, valid
from marketplace.doors import rates
from marketplace.installs.queries import used_by
from marketplace.refusals import NotFound, Refusal
from marketplace.triggers import firing, queries, services
from marketplace.triggers.models import Trigger

DELIVERY_ID_HEADERS = ("Idempotency-Key", "Webhook-Id", "X-GitHub-Delivery")
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")


class _Settings(shapes.CapSerializer):
    name = serializers.CharField()
    monthly_cap_micros = serializers.IntegerField()
    goal = serializers.CharField(allow_blank=True, default="", help_text="Leave it out if each delivery brings one.")
    schedule = serializers.CharField(allow_blank=True, default="", help_text="Cron. Leave it out to get an address.")
    time_zone = serializers.CharField(default="UTC")
    inputs = shapes.SavedInputsField(default=dict)
    mapping = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="`goal`, or an input's name, to a path in the body."
    )


class TriggerSettingsSerializer(_Settings):
    checks = shapes.ChecksField(required=False)


class NewTriggerSerializer(TriggerSettingsSerializer):
    install = serializers.UUIDField()


class TriggerSerializer(_Settings):
    id = serializers.UUIDField()
    install = serializers.UUIDField(source="install_id")
    team = serializers.CharField(source="install.listing.slug")
    checks = serializers.DictField()
    next_at = serializers.DateTimeField(allow_null=True)
    paused_for = serializers.CharField(help_text="Empty unless it is paused.")
    used_micros = serializers.SerializerMethodField(help_text="Of this month's cap.")
    url = serializers.SerializerMethodField(help_text="Its secret address. Shown only when that is new.")

    def get_used_micros(self, trigger: Trigger) -> int:
        return queries.used_micros(trigger, now=timezone.now())

    def get_url(self, trigger: Trigger) -> str | None:
        secret = self.context.get("secret")
        return links.absolute(self.context["request"], reverse("hook", args=[secret])) if secret else None


class TriggerFiringSerializer(shapes.Shape):
    occasion = serializers.CharField(help_text="The tick, or the id of the delivery.")
    run = serializers.UUIDField(source="run_id", allow_null=True)
    status = serializers.CharField(source="run.status", allow_null=True)
    refused_for = serializers.CharField()
    created_at = serializers.DateTimeField()


class _Managing(APIView):
    scope = Scope.MANAGE


class Triggers(_Managing):
    @paging.lists(TriggerSerializer, "triggers")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.triggers_of(user_of(request)), TriggerSerializer, "-created_at")

    @extend_schema(request=NewTriggerSerializer, responses={201: TriggerSerializer})
    def post(self, request: Request) -> Response:
        """Its name must be new for that install, so a repeated request makes no second one."""
        user, given = user_of(request), valid(NewTriggerSerializer, request.data)
        install = used_by(user).get(pk=given.pop("install"))
        trigger, secret = services.add(user=user, install=install, now=timezone.now(), **given)
        return _shown(request, trigger.pk, secret, 201)


class OneTrigger(_Managing):
    @extend_schema(responses=TriggerSerializer)
    def get(self, request: Request, trigger_id: UUID) -> Response:
        return _shown(request, trigger_id)

    @extend_schema(request=TriggerSettingsSerializer, responses=TriggerSerializer)
    def put(self, request: Request, trigger_id: UUID) -> Response:
        trigger = _own(request, trigger_id)
        services.change(trigger=trigger, now=timezone.now(), **valid(TriggerSettingsSerializer, request.data))
        return _shown(request, trigger_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, trigger_id: UUID) -> Response:
        services.remove(trigger=_own(request, trigger_id))
        return Response(status=204)


class PauseTrigger(_Managing):
    @extend_schema(request=None, responses=TriggerSerializer)
    def post(self, request: Request, trigger_id: UUID) -> Response:
        services.pause(trigger=_own(request, trigger_id))
        return _shown(request, trigger_id)


class ResumeTrigger(_Managing):
    @extend_schema(request=None, responses=TriggerSerializer)
    def post(self, request: Request, trigger_id: UUID) -> Response:
        services.resume(trigger=_own(request, trigger_id), now=timezone.now())
        return _shown(request, trigger_id)


class RenewAddress(_Managing):
    @extend_schema(request=None, responses=TriggerSerializer)
    def post(self, request: Request, trigger_id: UUID) -> Response:
        """The old address stops working."""
        return _shown(request, trigger_id, services.renew_address(trigger=_own(request, trigger_id)))


class TriggerFirings(APIView):
    @paging.lists(TriggerFiringSerializer, "triggers_firings")
    def get(self, request: Request, trigger_id: UUID) -> Response:
        return paging.page(request, queries.firings_of(_own(request, trigger_id)), TriggerFiringSerializer)


@csrf_exempt
def deliver(request: HttpRequest, secret: str) -> JsonResponse:
    """The sender learns the run's id, and nothing more of it."""
    if request.method != "POST":  # a link that is previewed in a chat must start nothing
        return JsonResponse(errors.body("method_not_allowed", "Send a POST."), status=405, headers={"Allow": "POST"})
    delivery_id = next(filter(None, map(request.headers.get, DELIVERY_ID_HEADERS)), "")
    try:
        trigger = queries.at_address(secret)
        rates.count_delivery_to(trigger.pk)
        run = firing.deliver(
            trigger=trigger, read_body=lambda: _body(request), delivery_id=delivery_id, now=timezone.now()
        )
    except Trigger.DoesNotExist:
        return errors.answer(NotFound("No trigger has this address. It may have been renewed or deleted."))
    except Refusal as refusal:
        return errors.answer(refusal)
    return JsonResponse({"run": run.pk}, status=202)


def _body(request: HttpRequest) -> Any:
    """Anything that is not a form is read as JSON, since senders label it loosely. So is what curl calls a form."""
    is_form = request.content_type in _FORMS
    if is_form and not (request.content_type == _FORMS[0] and request.body.lstrip().startswith((b"{", b"["))):
        return {name: values[0] if len(values) == 1 else values for name, values in request.POST.lists()}
    try:
        return json.loads(request.body) if request.body.strip() else {}
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The body is neither a form nor JSON: {error}.") from error


def _own(request: Request, trigger_id: UUID) -> Trigger:
    return queries.triggers_of(user_of(request)).get(pk=trigger_id)


def _shown(request: Request, trigger_id: UUID, secret: str = "", status: int = 200) -> Response:
    context = {"request": request, "secret": secret}
    return Response(TriggerSerializer(_own(request, trigger_id), context=context).data, status)


routes = [
    path("triggers", Triggers.as_view()),
    path("triggers/<uuid:trigger_id>", OneTrigger.as_view()),
    path("triggers/<uuid:trigger_id>/pause", PauseTrigger.as_view()),
    path("triggers/<uuid:trigger_id>/resume", ResumeTrigger.as_view()),
    path("triggers/<uuid:trigger_id>/address", RenewAddress.as_view()),
    path("triggers/<uuid:trigger_id>/firings", TriggerFirings.as_view()),
]
