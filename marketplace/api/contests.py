"""Asking for a refund: as a run's buyer, as its guarantor, or as the poster of a bounty that it won."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import run_of, user_of, valid
from marketplace.api.serializers import Shape
from marketplace.bounties.queries import posted_by
from marketplace.contests import queries, services
from marketplace.contests.claims import Claim
from marketplace.contests.models import Contest
from marketplace.ledger.services import wallet_of
from marketplace.refusals import Conflict
from marketplace.runs.models import Run


class ReasonSerializer(Shape):
    reason = serializers.CharField()


class ContestSerializer(ReasonSerializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Contest.State.values)}.")
    answer = serializers.CharField(help_text="The operator's.")
    refunded_micros = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class ClaimSerializer(Shape):
    fees_micros = serializers.IntegerField()
    charges_micros = serializers.IntegerField()
    deadline = serializers.DateTimeField(allow_null=True)
    why_not = serializers.SerializerMethodField(help_text="Empty if it can be contested now.")
    contest = ContestSerializer(allow_null=True)

    def get_why_not(self, claim: Claim) -> str:
        return claim.why_not(now=timezone.now())


class PaidGuaranteeSerializer(Shape):
    run = serializers.UUIDField(source="pk")
    team = serializers.CharField(source="version.listing.slug")
    spent_micros = serializers.IntegerField()
    stop_reason = serializers.CharField()
    ended_at = serializers.DateTimeField()
    contest_state = serializers.CharField(allow_null=True)


class _Contesting(APIView):
    scope = Scope.MONEY

    def claim(self, request: Request, **named: UUID) -> Claim:
        raise NotImplementedError

    @extend_schema(responses=ClaimSerializer)
    def get(self, request: Request, **named: UUID) -> Response:
        return Response(ClaimSerializer(self.claim(request, **named)).data)

    @extend_schema(request=ReasonSerializer, responses={201: ClaimSerializer})
    def post(self, request: Request, **named: UUID) -> Response:
        """Each side can contest a run once. An operator decides."""
        claim, given = self.claim(request, **named), valid(ReasonSerializer, request.data)
        services.contest(user=user_of(request), run=claim.run, side=claim.side, now=timezone.now(), **given)
        return Response(ClaimSerializer(claim).data, 201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **named: UUID) -> Response:
        """Withdraws the contest."""
        if not (contest := self.claim(request, **named).contest):
            raise Conflict("You have not contested this.")
        services.withdraw(contest=contest)
        return Response(status=204)


class AsBuyer(_Contesting):
    def claim(self, request: Request, **named: UUID) -> Claim:
        return Claim(run_of(request, named["run_id"]), Contest.Side.BUYER)


class AsGuarantor(_Contesting):
    def claim(self, request: Request, **named: UUID) -> Claim:
        return Claim(_guarantees(request).get(pk=named["guaranteed_run"]), Contest.Side.GUARANTOR)


class AsPoster(_Contesting):
    def claim(self, request: Request, **named: UUID) -> Claim:
        if (won := posted_by(user_of(request)).get(pk=named["bounty_id"]).winner) is None:
            raise Http404
        return Claim(won.run, Contest.Side.POSTER)


class Guarantees(APIView):
    @paging.lists(PaidGuaranteeSerializer, "earnings_guarantees")
    def get(self, request: Request) -> Response:
        """The failed runs that your stake paid for."""
        return paging.page(request, _guarantees(request), PaidGuaranteeSerializer, "-ended_at")


def _guarantees(request: Request) -> QuerySet[Run]:
    return queries.guarantees_paid_by(wallet_of(user_of(request).party))


routes = [
    path("runs/<uuid:run_id>/contest", AsBuyer.as_view()),
    path("bounties/<uuid:bounty_id>/contest", AsPoster.as_view()),
    path("earnings/guarantees", Guarantees.as_view()),
    path("earnings/guarantees/<uuid:guaranteed_run>/contest", AsGuarantor.as_view()),
]
