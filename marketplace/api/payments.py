"""Top-ups, refunds and the statement, and the door for Stripe's webhooks."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.core.money import MAX_MICROS
from marketplace import gateway, links
from marketplace.accounts.models import Scope
from marketplace.api import errors
from marketplace.api.paging import NewestFirst, OldestFirst
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, user_of, valid
from marketplace.api.serializers import Shape
from marketplace.ledger.kinds import OWNERS_ACCOUNTS
from marketplace.ledger.models import Transfer, Wallet
from marketplace.ledger.services import wallet_of
from marketplace.organisations.queries import owned_by
from marketplace.payments import events, notices, queries, refunds, statements, top_ups
from marketplace.payments.models import TopUp


class CentsSerializer(Shape):
    amount_micros = serializers.IntegerField(help_text="In whole cents.")


class WhoseWalletSerializer(Shape):
    organisation = serializers.UUIDField(required=False, help_text="One that you own. Leave out for your own wallet.")


class NewTopUpSerializer(CentsSerializer, WhoseWalletSerializer):
    pass


class ThresholdSerializer(WhoseWalletSerializer):
    threshold_micros = serializers.IntegerField(min_value=0, max_value=MAX_MICROS, help_text="0 turns the notice off.")


class RefundSerializer(CentsSerializer):
    id = serializers.UUIDField()
    state = serializers.CharField(help_text="requested, pending, succeeded or failed.")
    created_at = serializers.DateTimeField()


class TopUpSummarySerializer(CentsSerializer):
    id = serializers.UUIDField()
    state = serializers.CharField(help_text=f"One of {', '.join(TopUp.State.values)}.")
    is_test = serializers.BooleanField()
    checkout_url = serializers.CharField(help_text="Where a person pays. Empty unless it is open.")
    refunded_micros = serializers.IntegerField()
    disputed_micros = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class TopUpSerializer(TopUpSummarySerializer):
    refunds = RefundSerializer(many=True)
    refundable_micros = serializers.SerializerMethodField()

    def get_refundable_micros(self, top_up: TopUp) -> int:
        return refunds.refundable_micros(top_up)


class TransferSerializer(Shape):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    amount_micros = serializers.IntegerField()
    changes_micros = serializers.SerializerMethodField(help_text="By account, such as `available` and `held`.")
    created_at = serializers.DateTimeField()

    def get_changes_micros(self, transfer: Transfer) -> dict[str, int]:
        return {kind.value: micros for kind in OWNERS_ACCOUNTS if (micros := getattr(transfer, kind))}


class TopUps(ListAPIView[TopUp]):
    scope = Scope.MONEY
    queryset = TopUp.objects.none()  # for the schema
    serializer_class = TopUpSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[TopUp]:
        return queries.top_ups_of(_wallet_in_query(self.request))

    @extend_schema(parameters=[WhoseWalletSerializer])
    def get(self, request: Request, *arguments: Any, **keywords: Any) -> Response:
        return self.list(request)

    @extend_schema(request=NewTopUpSerializer, responses={201: TopUpSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        given = valid(NewTopUpSerializer, request.data)
        wallet, origin = _wallet(request, given.pop("organisation", None)), links.origin_of(request)
        top_up = top_ups.start(by=user_of(request), wallet=wallet, origin=origin, key=key_of(request), **given)
        return Response(TopUpSerializer(top_up).data, 201)


class OneTopUp(APIView):
    @extend_schema(responses=TopUpSerializer)
    def get(self, request: Request, top_up_id: UUID) -> Response:
        return Response(TopUpSerializer(_top_up(request, top_up_id)).data)


class Refunds(APIView):
    scope = Scope.MONEY

    @extend_schema(request=CentsSerializer, responses={201: RefundSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request, top_up_id: UUID) -> Response:
        top_up, given = _top_up(request, top_up_id), valid(CentsSerializer, request.data)
        refund = refunds.request(by=user_of(request), top_up=top_up, key=key_of(request), **given)
        return Response(RefundSerializer(refund).data, 201)


class CancelTopUp(APIView):
    scope = Scope.MONEY

    @extend_schema(request=None, responses=TopUpSerializer)
    def post(self, request: Request, top_up_id: UUID) -> Response:
        top_ups.cancel(top_up=_top_up(request, top_up_id))
        return Response(TopUpSerializer(_top_up(request, top_up_id)).data)


class LowBalanceNotice(APIView):
    scope = Scope.MONEY

    @extend_schema(request=ThresholdSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        given = valid(ThresholdSerializer, request.data)
        notices.set_threshold(wallet=_wallet(request, given.pop("organisation", None)), **given)
        return Response(status=204)


class Statement(ListAPIView[Transfer]):
    queryset = Transfer.objects.none()  # for the schema
    serializer_class = TransferSerializer
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Transfer]:
        month = statements.read_month(self.request.query_params.get("month", ""))
        return statements.of(_wallet_in_query(self.request), month).transfers

    @extend_schema(parameters=[WhoseWalletSerializer, OpenApiParameter("month", str, description="Such as 2027-01.")])
    def get(self, request: Request, *arguments: Any, **keywords: Any) -> Response:
        return self.list(request)


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> JsonResponse:
    """200 once the event is stored. If handling it fails, trying again is the store's job."""
    try:
        events.receive(body=request.read(events.MAX_BYTES + 1), signature=request.headers.get("Stripe-Signature", ""))
    except gateway.BadEvent as error:
        return JsonResponse(errors.body("invalid", str(error)), status=400)
    return JsonResponse({"received": True})


def _wallet(request: Request, organisation: UUID | None) -> Wallet:
    user = user_of(request)
    return wallet_of((owned_by(user).get(pk=organisation) if organisation else user).party)


def _wallet_in_query(request: Request) -> Wallet:
    given = {name: value for name, value in request.query_params.items() if name == "organisation"}
    return _wallet(request, valid(WhoseWalletSerializer, given).get("organisation"))


def _top_up(request: Request, top_up_id: UUID) -> TopUp:
    return queries.open_to(user_of(request)).get(pk=top_up_id)


routes = [
    path("wallet/statement", Statement.as_view()),
    path("wallet/notice", LowBalanceNotice.as_view()),
    path("top-ups/<uuid:top_up_id>/cancel", CancelTopUp.as_view()),
    path("top-ups", TopUps.as_view()),
    path("top-ups/<uuid:top_up_id>", OneTopUp.as_view()),
    path("top-ups/<uuid:top_up_id>/refunds", Refunds.as_view()),
]
