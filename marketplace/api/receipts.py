"""Signed receipts, and the keys that they are checked against."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from marketplace.api import errors
from marketplace.api.requests import run_of
from marketplace.api.views import Archive
from marketplace.receipts import downloads, keys


class SignedReceipt(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        return downloads.alone(run_of(request, run_id))


class SignedArchive(Archive):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        return downloads.with_the_files(run_of(request, run_id))


@require_safe
def store_keys(request: HttpRequest) -> JsonResponse:
    try:
        keys.in_use(None)  # so that it can be pinned before the first run
    except keys.CannotSign as refusal:
        return JsonResponse(errors.body(refusal.code, str(refusal)), status=refusal.http_status)
    listed = [
        {"id": key.did, "created_at": key.created_at, "retired_at": key.retired_at} for key in keys.of_the_store()
    ]
    return JsonResponse({"keys": listed})


routes = [
    path("runs/<uuid:run_id>/receipt/signed", SignedReceipt.as_view()),
    path("runs/<uuid:run_id>/archive/signed", SignedArchive.as_view()),
]
