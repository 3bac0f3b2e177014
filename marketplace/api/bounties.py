"""Bounties, their entries, and standing rules."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import bounty_serializers as shapes
from marketplace.api.paging import NewestFirst, OldestFirst
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, reader_of, token_of, user_of, valid
from marketplace.api.views import ZipView
from marketplace.bounties import deliveries, entering, posting, queries, rules
from marketplace.bounties.models import Bounty, Entry, Firing, Rule
from marketplace.catalog.queries import reachable_by
from marketplace.doors import spending


class _LatestFirst(OldestFirst):
    ordering = "-id"


class Board(ListAPIView[Bounty]):
    scope = Scope.MONEY
    permission_classes = [IsAuthenticatedOrReadOnly]
    serializer_class = shapes.BountySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Bounty]:
        return queries.on_the_board(now=timezone.now())

    @extend_schema(
        request=shapes.PostBountySerializer, responses={201: shapes.BountySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> Response:
        given = valid(shapes.PostBountySerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            bounty = posting.post(user=user_of(request), now=timezone.now(), idempotency_key=key_of(request), **given)
            tab.add(bounty.reference, bounty.reward_micros)
        return Response(shapes.BountySerializer(_own(request, bounty.pk)).data, 201)


class Posted(ListAPIView[Bounty]):
    queryset = Bounty.objects.none()  # for the schema
    serializer_class = shapes.BountySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Bounty]:
        return queries.posted_by(user_of(self.request))


class Entered(ListAPIView[Entry]):
    queryset = Entry.objects.none()  # for the schema
    serializer_class = shapes.OwnEntrySerializer
    pagination_class = _LatestFirst

    def get_queryset(self) -> QuerySet[Entry]:
        return queries.entered_by(user_of(self.request))


class OneBounty(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(responses=shapes.BountySerializer)
    def get(self, request: Request, bounty_id: UUID) -> Response:
        return Response(shapes.BountySerializer(_reachable(request, bounty_id)).data)


class Cancel(APIView):
    scope = Scope.MONEY

    @extend_schema(request=None, responses=shapes.BountySerializer)
    def post(self, request: Request, bounty_id: UUID) -> Response:
        posting.cancel(bounty=_own(request, bounty_id), now=timezone.now())
        return Response(shapes.BountySerializer(_own(request, bounty_id)).data)


class Entries(ListAPIView[Entry]):
    scope = Scope.MONEY
    permission_classes = [IsAuthenticatedOrReadOnly]
    queryset = Entry.objects.none()  # for the schema
    serializer_class = shapes.EntrySerializer
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Entry]:
        return queries.entries_in(_reachable(self.request, self.kwargs["bounty_id"]))

    @extend_schema(
        request=shapes.EnterSerializer, responses={201: shapes.OwnEntrySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request, bounty_id: UUID) -> Response:
        user, bounty = user_of(request), _reachable(request, bounty_id)
        given = _with_listing(request, valid(shapes.EnterSerializer, request.data))
        with spending.within_limit(token_of(request)) as tab:
            entry = entering.enter(
                user=user, bounty=bounty, now=timezone.now(), idempotency_key=key_of(request), **given
            )
            tab.add_run(entry.run)
            tab.add(entry.reference, entry.stake_micros)
        return Response(shapes.OwnEntrySerializer(queries.entered_by(user).get(pk=entry.pk)).data, 201)


class Delivery(ZipView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, bounty_id: UUID) -> HttpResponse:
        return deliveries.download(_own(request, bounty_id))


class Rules(ListAPIView[Rule]):
    scope = Scope.MANAGE
    queryset = Rule.objects.none()  # for the schema
    serializer_class = shapes.RuleSerializer
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Rule]:
        return queries.rules_of(user_of(self.request))

    @extend_schema(request=shapes.AddRuleSerializer, responses={201: shapes.RuleSerializer})
    def post(self, request: Request) -> Response:
        given = _with_listing(request, valid(shapes.AddRuleSerializer, request.data))
        return Response(shapes.RuleSerializer(rules.add(user=user_of(request), **given)).data, 201)


class OneRule(APIView):
    scope = Scope.MANAGE

    @extend_schema(responses=shapes.RuleSerializer)
    def get(self, request: Request, rule_id: int) -> Response:
        return Response(shapes.RuleSerializer(_own_rule(request, rule_id)).data)

    @extend_schema(request=shapes.PauseRuleSerializer, responses=shapes.RuleSerializer)
    def patch(self, request: Request, rule_id: int) -> Response:
        rules.set_paused(rule=_own_rule(request, rule_id), **valid(shapes.PauseRuleSerializer, request.data))
        return self.get(request, rule_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, rule_id: int) -> Response:
        rules.remove(rule=_own_rule(request, rule_id))
        return Response(status=204)


class Firings(ListAPIView[Firing]):
    queryset = Firing.objects.none()  # for the schema
    serializer_class = shapes.FiringSerializer
    pagination_class = _LatestFirst

    def get_queryset(self) -> QuerySet[Firing]:
        return queries.firings_of(_own_rule(self.request, self.kwargs["rule_id"]))


def _reachable(request: Request, bounty_id: UUID) -> Bounty:
    return queries.reachable_by(reader_of(request)).get(pk=bounty_id)


def _own(request: Request, bounty_id: UUID) -> Bounty:
    return queries.posted_by(user_of(request)).get(pk=bounty_id)


def _own_rule(request: Request, rule_id: int) -> Rule:
    return queries.rules_of(user_of(request)).get(pk=rule_id)


def _with_listing(request: Request, given: dict[str, Any]) -> dict[str, Any]:
    return {"listing": reachable_by(user_of(request)).get(slug=given.pop("team")), **given}


routes = [
    path("bounties", Board.as_view()),
    path("bounties/posted", Posted.as_view()),
    path("bounties/entered", Entered.as_view()),
    path("bounties/rules", Rules.as_view()),
    path("bounties/rules/<int:rule_id>", OneRule.as_view()),
    path("bounties/rules/<int:rule_id>/firings", Firings.as_view()),
    path("bounties/<uuid:bounty_id>", OneBounty.as_view()),
    path("bounties/<uuid:bounty_id>/cancel", Cancel.as_view()),
    path("bounties/<uuid:bounty_id>/entries", Entries.as_view()),
    path("bounties/<uuid:bounty_id>/archive", Delivery.as_view()),
]
