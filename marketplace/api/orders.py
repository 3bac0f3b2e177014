"""What leads up to a launch, and what goes on from a run: uploads, drafts, answers, changes, forks and purchases."""

from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.engine import forks
from marketplace.accounts.models import Scope
from marketplace.api import run_shapes
from marketplace.api import serializers as shapes
from marketplace.api.parsing import Bytes, body_of
from marketplace.api.requests import IDEMPOTENCY_KEY, key_of, run_of, token_of, user_of, valid, with_terms
from marketplace.doors import spending
from marketplace.installs.queries import version_to_change
from marketplace.runs import buying, drafts, queries, services, uploads, waiting


class Uploads(APIView):
    scope = Scope.RUN
    parser_classes = [Bytes]

    @extend_schema(
        request={"application/zip": bytes, "application/pdf": bytes, "application/octet-stream": bytes},
        responses={201: run_shapes.UploadSerializer},
        parameters=[OpenApiParameter("file", str, description="The body is one file of this name, for an input.")],
    )
    def post(self, request: Request) -> Response:
        name = request.query_params.get("file", "")
        save = uploads.save_file if name else uploads.save
        upload = save(user=user_of(request), data=body_of(request), name=name)
        return Response(run_shapes.UploadSerializer(upload).data, 201)


class Drafts(APIView):
    scope = Scope.RUN

    @extend_schema(
        request=shapes.GoalSerializer, responses={201: run_shapes.DraftSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> Response:
        given = valid(shapes.GoalSerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            run = tab.add_run(drafts.start(user=user_of(request), idempotency_key=key_of(request), **given))
        return Response(run_shapes.DraftSerializer(run).data, 201)


class OneDraft(APIView):
    @extend_schema(responses=run_shapes.DraftSerializer)
    def get(self, request: Request, draft_id: UUID) -> Response:
        return Response(run_shapes.DraftSerializer(drafts.drafts_of(user_of(request)).get(pk=draft_id)).data)


class Answer(APIView):
    scope = Scope.RUN

    @extend_schema(request=shapes.AnswerSerializer, responses=run_shapes.RunSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        waiting.answer(run=run_of(request, run_id), **valid(shapes.AnswerSerializer, request.data))
        return Response(run_shapes.RunSerializer(run_of(request, run_id)).data)


class Change(APIView):
    scope = Scope.RUN

    @extend_schema(
        request=shapes.ChangeSerializer, responses={201: run_shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request, run_id: UUID) -> Response:
        run = run_of(request, run_id)
        given = with_terms(valid(shapes.ChangeSerializer, request.data), user_of(request))
        with spending.within_limit(token_of(request)) as tab:
            changed = services.change(run=run, version=version_to_change(run), idempotency_key=key_of(request), **given)
            tab.add_run(changed)
        return Response(run_shapes.RunSummarySerializer(changed).data, 201)


class Steps(APIView):
    @extend_schema(responses=run_shapes.StepsSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        run = run_of(request, run_id)
        steps = [] if run.is_veiled else forks.forkable_steps(queries.entries(run))
        return Response(run_shapes.StepsSerializer({"results": steps, "next": None}).data)


class Fork(APIView):
    scope = Scope.RUN

    @extend_schema(
        request=shapes.ForkSerializer, responses={201: run_shapes.RunSummarySerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request, run_id: UUID) -> Response:
        run, given = run_of(request, run_id), valid(shapes.ForkSerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            forked = tab.add_run(services.fork(run=run, idempotency_key=key_of(request), **given))
        return Response(run_shapes.RunSummarySerializer(forked).data, 201)


class Buy(APIView):
    scope = Scope.RUN

    @extend_schema(request=run_shapes.PurchaseSerializer, responses=run_shapes.RunSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        run, given = run_of(request, run_id), valid(run_shapes.PurchaseSerializer, request.data)
        with spending.within_limit(token_of(request)) as tab:
            tab.add(f"delivery:{run.pk}", buying.buy(run=run, **given))
        return Response(run_shapes.RunSerializer(run_of(request, run_id)).data)
