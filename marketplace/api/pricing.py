"""A creator's price for a team, and their stake."""

import uuid

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api.publishing import editable
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, token_of, user_of, valid
from marketplace.api.serializers import AmountSerializer, PriceSerializer, Shape, as_price
from marketplace.doors import spending
from marketplace.pricing import services, stakes


class AskingSerializer(PriceSerializer):
    royalty_bps = serializers.IntegerField(
        source="royalty_asked_bps",
        required=False,
        help_text="What new forks owe, in 1/10,000 of their creator's share.",
    )


class StakeSerializer(Shape):
    free_micros = serializers.IntegerField(help_text="It can back new runs, or be taken back.")
    pledged_micros = serializers.IntegerField(help_text="The most that the runs under way can lose.")


class TeamPrice(APIView):
    scope = Scope.CREATE

    @extend_schema(responses=AskingSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(AskingSerializer(editable(request, slug)).data)

    @extend_schema(request=AskingSerializer, responses=AskingSerializer)
    def post(self, request: Request, slug: str) -> Response:
        listing, given = editable(request, slug), valid(AskingSerializer, request.data)
        royalty_bps = given.pop("royalty_asked_bps", None)
        services.set_price(user=user_of(request), listing=listing, price=as_price(given), royalty_bps=royalty_bps)
        return Response(AskingSerializer(listing).data)


class MyStake(APIView):
    scope = Scope.MONEY

    @extend_schema(responses=StakeSerializer)
    def get(self, request: Request) -> Response:
        return Response(StakeSerializer(stakes.of(user_of(request))).data)

    @extend_schema(request=AmountSerializer, responses=StakeSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        key, given = _key(request), valid(AmountSerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            stakes.add(user=user_of(request), key=key, **given)
            tab.add(f"stake:{uuid.uuid5(uuid.NAMESPACE_OID, ascii(key))}", given["amount_micros"])
        return self.get(request)


class TakeBack(APIView):
    scope = Scope.MONEY

    @extend_schema(request=AmountSerializer, responses=StakeSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        stakes.take_back(user=user_of(request), key=_key(request), **valid(AmountSerializer, request.data))
        return Response(StakeSerializer(stakes.of(user_of(request))).data)


def _key(request: Request) -> str:
    return key_of(request) or uuid.uuid4().hex


routes = [
    path("teams/<slug:slug>/price", TeamPrice.as_view()),
    path("stake", MyStake.as_view()),
    path("stake/take-back", TakeBack.as_view()),
]
