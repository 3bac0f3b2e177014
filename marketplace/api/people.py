"""The inbox, invitations, and the buyer's hand on a running team."""

from uuid import UUID

from django.db.models import QuerySet
from django.urls import path, reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace import links
from marketplace.accounts.models import Scope
from marketplace.api import run_shapes
from marketplace.api import serializers as shapes
from marketplace.api.paging import OldestFirst
from marketplace.api.parsing import Bytes, body_of
from marketplace.api.requests import run_of, user_of, valid
from marketplace.runs import inbox, seats, steering, waiting
from marketplace.runs.models import Question, Seat


class SteerSerializer(shapes.Shape):
    text = serializers.CharField(allow_blank=True)


class RoleSerializer(shapes.Shape):
    role = serializers.CharField()


class SeatSerializer(RoleSerializer):
    address = serializers.CharField()
    state = serializers.CharField(help_text="invited, accepted or declined.")
    accepted_by = serializers.CharField(source="user.email", allow_null=True)
    token = serializers.CharField()
    link = serializers.SerializerMethodField(help_text="Pass it on. The first user to accept it has the seat.")

    def get_link(self, seat: Seat) -> str:
        return links.absolute(self.context["request"], reverse("invitation", args=[seat.token]))


class SeatsSerializer(shapes.Shape):
    results = SeatSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class _LongestWaitingFirst(OldestFirst):
    ordering = "asked_at"


class Inbox(ListAPIView[Question]):
    queryset = Question.objects.none()  # for the schema
    serializer_class = run_shapes.InboxQuestionSerializer
    pagination_class = _LongestWaitingFirst

    def get_queryset(self) -> QuerySet[Question]:
        return inbox.waiting_for(user_of(self.request))


class Reply(APIView):
    scope = Scope.RUN

    @extend_schema(request=shapes.ReplySerializer, responses={204: None})
    def post(self, request: Request, question_id: UUID) -> Response:
        question = inbox.asked_of(user_of(request)).get(pk=question_id)
        waiting.reply(user=user_of(request), question=question, **valid(shapes.ReplySerializer, request.data))
        return Response(status=204)


class File(APIView):
    scope = Scope.RUN
    parser_classes = [Bytes]

    @extend_schema(
        request={"application/octet-stream": bytes}, responses={204: None}, parameters=[OpenApiParameter("name", str)]
    )
    def post(self, request: Request, question_id: UUID) -> Response:
        question = inbox.asked_of(user_of(request)).get(pk=question_id)
        name, content = request.query_params.get("name", ""), body_of(request)
        waiting.upload(user=user_of(request), question=question, name=name, content=content)
        return Response(status=204)


class Accept(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, token: str) -> Response:
        seats.accept(user=user_of(request), seat=seats.open_to(user_of(request)).get(token=token))
        return Response(status=204)


class Decline(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, token: str) -> Response:
        seats.decline(user=user_of(request), seat=seats.open_to(user_of(request)).get(token=token))
        return Response(status=204)


class Seats(APIView):
    @extend_schema(responses=SeatsSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        found = {"results": run_of(request, run_id).seats.select_related("user"), "next": None}
        return Response(SeatsSerializer(found, context={"request": request}).data)


class TakeSeat(APIView):
    scope = Scope.RUN

    @extend_schema(request=RoleSerializer, responses=run_shapes.RunSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        seats.take_over(run=run_of(request, run_id), **valid(RoleSerializer, request.data))
        return Response(run_shapes.RunSerializer(run_of(request, run_id)).data)


class Pause(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses=run_shapes.RunSummarySerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        steering.pause(run=run_of(request, run_id))
        return Response(run_shapes.RunSummarySerializer(run_of(request, run_id)).data)


class Resume(APIView):
    scope = Scope.RUN

    @extend_schema(request=None, responses=run_shapes.RunSummarySerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        steering.resume(run=run_of(request, run_id))
        return Response(run_shapes.RunSummarySerializer(run_of(request, run_id)).data)


class Steer(APIView):
    scope = Scope.RUN

    @extend_schema(request=SteerSerializer, responses=run_shapes.RunSummarySerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        steering.steer(run=run_of(request, run_id), **valid(SteerSerializer, request.data))
        return Response(run_shapes.RunSummarySerializer(run_of(request, run_id)).data)


routes = [
    path("inbox", Inbox.as_view()),
    path("inbox/<uuid:question_id>/answer", Reply.as_view()),
    path("inbox/<uuid:question_id>/file", File.as_view()),
    path("invitations/<slug:token>/accept", Accept.as_view()),
    path("invitations/<slug:token>/decline", Decline.as_view()),
    path("runs/<uuid:run_id>/seats", Seats.as_view()),
    path("runs/<uuid:run_id>/take-seat", TakeSeat.as_view()),
    path("runs/<uuid:run_id>/pause", Pause.as_view()),
    path("runs/<uuid:run_id>/resume", Resume.as_view()),
    path("runs/<uuid:run_id>/steer", Steer.as_view()),
]
