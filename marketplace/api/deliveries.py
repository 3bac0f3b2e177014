"""One file of a run, its history as a repository, and its shared replay."""

from uuid import UUID

from django.http import HttpResponse
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace import links
from marketplace.accounts.models import Scope
from marketplace.api.requests import run_of
from marketplace.api.serializers import Shape
from marketplace.api.views import ZipView
from marketplace.runs import files, repository, sharing


class ShareSerializer(Shape):
    link = serializers.CharField(help_text="Anyone who has it can watch the replay.")


class OneFile(ZipView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, run_id: UUID, path: str) -> HttpResponse:
        """As delivered; or, while the run is live, as last written."""
        content = files.one(run_of(request, run_id), path)
        headers = {"Content-Disposition": content_disposition_header(True, path.rpartition("/")[2])}
        return HttpResponse(content, content_type="application/octet-stream", headers=headers)


class Repository(ZipView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        """The files with a git history of the steps."""
        return repository.download(run_of(request, run_id))


class Share(APIView):
    scope = Scope.MANAGE

    @extend_schema(request=None, responses=ShareSerializer)
    def put(self, request: Request, run_id: UUID) -> Response:
        sharing.share(run=run_of(request, run_id))
        token = run_of(request, run_id).share_token
        return Response({"link": links.absolute(request, reverse("shared-run", args=[token]))})

    @extend_schema(responses={204: None})
    def delete(self, request: Request, run_id: UUID) -> Response:
        sharing.unshare(run=run_of(request, run_id))
        return Response(status=204)


routes = [
    path("runs/<uuid:run_id>/files/<path:path>", OneFile.as_view(), name="api-file"),
    path("runs/<uuid:run_id>/repository", Repository.as_view()),
    path("runs/<uuid:run_id>/share", Share.as_view()),
]
