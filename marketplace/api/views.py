import functools
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import OpenApiParameter, extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.generics import ListAPIView
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import launching, run_shapes, streams
from marketplace.api import serializers as shapes
from marketplace.api.paging import NewestFirst
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, run_of, token_of, user_of, valid
from marketplace.doors import spending
from marketplace.ledger.queries import balance
from marketplace.ledger.services import wallet_of
from marketplace.runs import files, health, own_keys, queries, services
from marketplace.runs.models import Run


class Runs(ListAPIView[Run]):
    scope = Scope.RUN
    queryset = Run.objects.none()  # for the schema
    serializer_class = run_shapes.RunSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Run]:
        return queries.launched_by(user_of(self.request))

    @extend_schema(
        request=shapes.LaunchSerializer, responses={201: run_shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> Response:
        run = launching.launch(token_of(request), request.data, key=key_of(request))
        return Response(run_shapes.RunSummarySerializer(run).data, 201)


class OneRun(APIView):
    @extend_schema(responses=run_shapes.RunSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        return Response(run_shapes.RunSerializer(run_of(request, run_id)).data)


class Stop(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses=run_shapes.RunSummarySerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        services.stop(run=run_of(request, run_id))
        return Response(run_shapes.RunSummarySerializer(run_of(request, run_id)).data)


class Continue(APIView):
    scope = Scope.RUN

    @extend_schema(
        request=shapes.PricedSerializer, responses={201: run_shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request, run_id: UUID) -> Response:
        run = run_of(request, run_id)
        given = valid(shapes.PricedSerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            linked = tab.add_run(services.continue_run(run=run, idempotency_key=key_of(request), **given))
        return Response(run_shapes.RunSummarySerializer(linked).data, 201)


class Events(APIView):
    renderer_classes = [JSONRenderer, streams.EventStream]

    @extend_schema(
        parameters=[run_shapes.AfterSerializer, OpenApiParameter("Last-Event-ID", int, OpenApiParameter.HEADER)],
        responses={(200, "application/json"): run_shapes.EventsSerializer, (200, streams.MEDIA_TYPE): str, 204: None},
    )
    def get(self, request: Request, run_id: UUID) -> HttpResponseBase:
        """With `Accept: text/event-stream` they come live, and a request from beyond the last one gets a 204."""
        run, after = run_of(request, run_id), valid(run_shapes.AfterSerializer, request.query_params)["after"]
        if isinstance(request.accepted_renderer, streams.EventStream):
            after = valid(run_shapes.AfterSerializer, {"after": request.headers.get("Last-Event-ID", after)})["after"]
            if run.ended_at and after >= run.last_seq:
                return HttpResponse(status=204)
            return streams.of_run(run.pk, after=after, token=token_of(request))
        page = queries.events(run.pk, after=after)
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
    @extend_schema(responses=run_shapes.ReceiptSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        return Response(run_shapes.ReceiptSerializer(run_of(request, run_id)).data)


class Providers(APIView):
    @extend_schema(responses=run_shapes.ProvidersSerializer)
    def get(self, request: Request) -> Response:
        listed = own_keys.providers(user_of(request))
        results = [{"url": each.url, "models": list(each.models), "has_key": bool(each.key)} for each in listed]
        return Response({"results": results, "next": None})


class MyWallet(APIView):
    @extend_schema(responses=run_shapes.WalletSerializer)
    def get(self, request: Request) -> Response:
        return Response(run_shapes.WalletSerializer(balance(wallet_of(user_of(request).party))).data)


class Schema(SpectacularJSONAPIView):
    """It is the same for everyone, and takes a second to make."""

    authentication_classes = []

    @extend_schema(exclude=True)
    def get(self, request: Request, *arguments: Any, **keywords: Any) -> Response:
        return Response(_schema())


@functools.cache
def _schema() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


def healthz(request: HttpRequest) -> JsonResponse:
    is_ready, parts = health.report()
    return JsonResponse(parts, status=200 if is_ready else 503)
