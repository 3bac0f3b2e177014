"""What a person has earned, and the ways to take it."""

from collections.abc import Callable
from uuid import UUID

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import IDEMPOTENCY_KEY, once, user_of, valid
from marketplace.api.serializers import AmountSerializer, Shape
from marketplace.earnings import queries as earnings
from marketplace.ledger.kinds import AccountKind
from marketplace.ledger.models import Wallet
from marketplace.ledger.queries import amount_in
from marketplace.ledger.services import wallet_of
from marketplace.payouts import queries, services


class EarningsSerializer(Shape):
    available_micros = serializers.IntegerField(help_text="Below zero, refunded earnings that you owe.")
    payable_micros = serializers.IntegerField(help_text="The largest payout that you can ask for.")
    maturing_micros = serializers.IntegerField()
    contested_micros = serializers.IntegerField(help_text="The part of that which waits for an operator.")
    paying_out_micros = serializers.IntegerField()
    paid_out_micros = serializers.IntegerField()
    can_be_paid = serializers.BooleanField(help_text="Payouts are set up on the page /earnings.")


class SaleSerializer(AmountSerializer):
    id = serializers.IntegerField()
    team = serializers.CharField(source="sale.listing.slug", allow_null=True)
    kind = serializers.CharField(source="sale.kind")
    role = serializers.CharField()
    state = serializers.CharField(source="sale.state")
    created_at = serializers.DateTimeField(source="sale.created_at")
    matures_at = serializers.DateTimeField(source="sale.matures_at")


class PayoutSerializer(AmountSerializer):
    id = serializers.UUIDField()
    state = serializers.CharField(help_text="pending, done or refused.")
    refusal = serializers.CharField()
    reversed_micros = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class Earnings(APIView):
    @extend_schema(responses=EarningsSerializer)
    def get(self, request: Request) -> Response:
        return _balances(_wallet(request))


class Sales(APIView):
    @paging.lists(SaleSerializer, "earnings_sales")
    def get(self, request: Request) -> Response:
        return paging.page(request, earnings.shares_of(_wallet(request)), SaleSerializer)


class Payouts(APIView):
    scope = Scope.MONEY

    @paging.lists(PayoutSerializer, "earnings_payouts")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.payouts_of(_wallet(request)), PayoutSerializer, "-created_at")

    @extend_schema(request=AmountSerializer, responses={201: PayoutSerializer}, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        given = valid(AmountSerializer, request.data)

        def pay_out(nonce: UUID) -> UUID:
            return services.pay_out(user=user_of(request), nonce=nonce, now=timezone.now(), **given).pk

        payout_id = once(request, pay_out)
        return Response(PayoutSerializer(queries.payouts_of(_wallet(request)).get(pk=payout_id)).data, 201)


class Keep(APIView):
    scope = Scope.MONEY

    @extend_schema(request=AmountSerializer, responses=EarningsSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Moves earnings into your wallet."""
        return _moved(request, services.keep)


class Repay(APIView):
    scope = Scope.MONEY

    @extend_schema(request=AmountSerializer, responses=EarningsSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request) -> Response:
        """Settles refunded earnings from your wallet."""
        return _moved(request, services.repay)


def _wallet(request: Request) -> Wallet:
    return wallet_of(user_of(request).party)


def _moved(request: Request, move: Callable[..., None]) -> Response:
    given = valid(AmountSerializer, request.data)
    once(request, lambda nonce: move(user=user_of(request), nonce=nonce, **given))
    return _balances(_wallet(request))


def _balances(wallet: Wallet) -> Response:
    earned, account = amount_in(wallet, AccountKind.EARNINGS), queries.account_of(wallet)
    return Response(
        {
            "available_micros": earned,
            "payable_micros": services.payable_micros(earned),
            "maturing_micros": earnings.maturing_micros(wallet),
            "contested_micros": earnings.contested_micros(wallet),
            "paying_out_micros": amount_in(wallet, AccountKind.PAYING_OUT),
            "paid_out_micros": queries.paid_out_micros(wallet),
            "can_be_paid": bool(account and account.is_ready),
        }
    )


routes = [
    path("earnings", Earnings.as_view()),
    path("earnings/sales", Sales.as_view()),
    path("earnings/payouts", Payouts.as_view()),
    path("earnings/keep", Keep.as_view()),
    path("earnings/repay", Repay.as_view()),
]
