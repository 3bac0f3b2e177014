"""A team's reviews, and reports of either."""

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import reader_of, user_of, valid
from marketplace.api.serializers import Shape
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Listing
from marketplace.moderation import reports
from marketplace.moderation.models import Report
from marketplace.ratings import queries, services


class RateSerializer(Shape):
    stars = serializers.IntegerField(min_value=1, max_value=5)
    text = serializers.CharField(allow_blank=True, default="")


class RatingSerializer(RateSerializer):
    id = serializers.IntegerField()
    author = serializers.CharField(source="author_name")
    version = serializers.IntegerField(source="version.number")
    reply = serializers.CharField()
    created_at = serializers.DateTimeField()


class RatingReplySerializer(Shape):
    text = serializers.CharField(allow_blank=True, help_text="Empty takes back the earlier reply.")


class ReportSerializer(Shape):
    cause = serializers.ChoiceField(Report.Cause.values)
    text = serializers.CharField(allow_blank=True, default="")
    review = serializers.IntegerField(required=False, help_text="To report one review, and not the team.")


class Ratings(APIView):
    scope = Scope.MANAGE
    permission_classes = [IsAuthenticatedOrReadOnly]

    @paging.lists(RatingSerializer, "teams_reviews")
    def get(self, request: Request, slug: str) -> Response:
        return paging.page(request, queries.of(_listing(request, slug)), RatingSerializer)

    @extend_schema(request=RateSerializer, responses={201: RatingSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """For someone who has run the team. A second review replaces their first."""
        listing, given = _listing(request, slug), valid(RateSerializer, request.data)
        rating = services.rate(user=user_of(request), listing=listing, now=timezone.now(), **given)
        return Response(RatingSerializer(rating).data, 201)


class OneRating(APIView):
    scope = Scope.MANAGE

    @extend_schema(responses={204: None})
    def delete(self, request: Request, rating_id: int) -> Response:
        services.remove(rating=queries.on_show().get(author=user_of(request), pk=rating_id))
        return Response(status=204)


class Reply(APIView):
    scope = Scope.CREATE

    @extend_schema(request=RatingReplySerializer, responses=RatingSerializer)
    def put(self, request: Request, rating_id: int) -> Response:
        user, mine = user_of(request), queries.addressed_to(user_of(request))
        rating = mine.get(pk=rating_id)
        services.reply(user=user, rating=rating, now=timezone.now(), **valid(RatingReplySerializer, request.data))
        return Response(RatingSerializer(mine.get(pk=rating_id)).data)


class Reports(APIView):
    scope = Scope.MANAGE

    @extend_schema(request=ReportSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        listing, given = _listing(request, slug), valid(ReportSerializer, request.data)
        rating = queries.of(listing).get(pk=given.pop("review")) if "review" in given else None
        reports.file(user=user_of(request), address="", listing=listing, rating=rating, **given)
        return Response(status=204)


def _listing(request: Request, slug: str) -> Listing:
    return catalog.reachable_by(reader_of(request)).get(slug=slug, is_scratch=False)


routes = [
    path("teams/<slug:slug>/reviews", Ratings.as_view()),
    path("teams/<slug:slug>/reports", Reports.as_view()),
    path("reviews/<int:rating_id>", OneRating.as_view()),
    path("reviews/<int:rating_id>/reply", Reply.as_view()),
]
