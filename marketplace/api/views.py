from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.generics import ListAPIView
from rest_framework.pagination import CursorPagination
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from marketplace.api import errors, scores
from marketplace.api import serializers as shapes
from marketplace.api.ranked import BestFirst
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, reader_of, run_of, user_of, valid, with_terms
from marketplace.catalog import browsing
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.catalog.services import save_private_team
from marketplace.installs import launching
from marketplace.ledger.queries import balance
from marketplace.ledger.services import wallet_of
from marketplace.organisations import queries as organisations
from marketplace.refusals import Refusal
from marketplace.runs import files, health, own_keys, queries, services
from marketplace.runs.models import Run
from marketplace.scores import boards


class OldestFirst(CursorPagination):
    page_size = 50
    ordering = "id"

    def paginate_queryset(self, *arguments: Any, **keywords: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*arguments, **keywords)
        except (ValueError, ValidationError, NotFound) as error:
            raise Refusal("That cursor is not one of ours. Follow `next` as it is given.", field="cursor") from error


class NewestFirst(OldestFirst):
    ordering = "-created_at"


class Teams(ListAPIView[Listing]):
    permission_classes = [IsAuthenticatedOrReadOnly]
    serializer_class = scores.FoundTeamSerializer
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Listing]:
        return catalog.visible_to(reader_of(self.request))

    @extend_schema(parameters=[OpenApiParameter("q", str), scores.TeamSearchSerializer])
    def get(self, request: Request, *arguments: Any, **keywords: Any) -> Response:
        words, given = (
            request.query_params.get("q", "").strip(),
            valid(scores.TeamSearchSerializer, request.query_params),
        )
        is_by_score = bool(given.pop("sort"))
        if not (words or is_by_score):
            return self.list(request)
        board = boards.to_sort_by(boards.of_the_store(), **given) if is_by_score else None
        standings = boards.standings(board) if board else {}
        ids, pages = browsing.look_up(user=reader_of(request), words=words), BestFirst()
        scored_first = dict.fromkeys([*filter(set(ids).__contains__, standings), *ids])
        listings = browsing.in_brief(pages.page_of(list(scored_first), request))
        return pages.get_paginated_response(
            scores.FoundTeamSerializer(listings, many=True, context={"scores": standings}).data
        )

    @extend_schema(request=shapes.SaveTeamSerializer, responses={201: scores.ComparedTeamSerializer})
    def post(self, request: Request) -> Response:
        version = save_private_team(owner=user_of(request), **valid(shapes.SaveTeamSerializer, request.data))
        return Response(scores.ComparedTeamSerializer(version).data, 201)


class OneTeam(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(responses=shapes.TeamVersionSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.TeamVersionSerializer(catalog.latest_version(user=reader_of(request), slug=slug)).data)


class Runs(ListAPIView[Run]):
    queryset = Run.objects.none()  # for the schema
    serializer_class = shapes.RunSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Run]:
        return queries.launched_by(user_of(self.request))

    @extend_schema(
        request=shapes.LaunchSerializer, responses={201: shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> Response:
        given = with_terms(valid(shapes.LaunchSerializer, request.data), user_of(request))
        if given.get("upload"):
            given["upload"] = user_of(request).uploads.get(pk=given["upload"])
        if given.get("organisation"):
            given["organisation"] = organisations.joined_by(user_of(request)).get(pk=given["organisation"])
        run = launching.launch(user=user_of(request), slug=given.pop("team"), idempotency_key=key_of(request), **given)
        return Response(shapes.RunSummarySerializer(run).data, 201)


class OneRun(APIView):
    @extend_schema(responses=shapes.RunSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        return Response(shapes.RunSerializer(run_of(request, run_id)).data)


class Stop(APIView):
    @extend_schema(request=None, responses=shapes.RunSummarySerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        services.stop(run=run_of(request, run_id))
        return Response(shapes.RunSummarySerializer(run_of(request, run_id)).data)


class Continue(APIView):
    @extend_schema(
        request=shapes.PricedSerializer, responses={201: shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request, run_id: UUID) -> Response:
        run = run_of(request, run_id)
        given = valid(shapes.PricedSerializer, request.data)
        linked = services.continue_run(run=run, idempotency_key=key_of(request), **given)
        return Response(shapes.RunSummarySerializer(linked).data, 201)


class Events(APIView):
    @extend_schema(parameters=[shapes.AfterSerializer], responses=shapes.EventsSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        page = queries.events(run_of(request, run_id).pk, **valid(shapes.AfterSerializer, request.query_params))
        is_full = len(page) == queries.EVENTS_PER_PAGE
        more = replace_query_param(request.build_absolute_uri(), "after", page[-1]["seq"]) if is_full else None
        return Response({"results": page, "next": more})


class ZipView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # so `Accept: application/zip` is no 406


class Archive(ZipView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        return files.download(run_of(request, run_id))


class Receipt(APIView):
    @extend_schema(responses=shapes.ReceiptSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        return Response(shapes.ReceiptSerializer(run_of(request, run_id)).data)


class Providers(APIView):
    @extend_schema(responses=shapes.ProvidersSerializer)
    def get(self, request: Request) -> Response:
        listed = own_keys.providers(user_of(request))
        results = [{"url": each.url, "models": list(each.models), "has_key": bool(each.key)} for each in listed]
        return Response({"results": results, "next": None})


class MyWallet(APIView):
    @extend_schema(responses=shapes.WalletSerializer)
    def get(self, request: Request) -> Response:
        return Response(shapes.WalletSerializer(balance(wallet_of(user_of(request).party))).data)


def healthz(request: HttpRequest) -> JsonResponse:
    is_ready, parts = health.report()
    return JsonResponse(parts, status=200 if is_ready else 503)


@csrf_exempt
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    return JsonResponse(errors.body("not_found", "There is no such route. See /api/v1/schema."), status=404)
