"""The shapes of requests and answers. The rules are in the services."""

from typing import Any

from rest_framework import serializers

from marketplace.runs import queries
from marketplace.runs.models import Run

Shape = serializers.Serializer[Any]


class TeamSerializer(Shape):
    slug = serializers.CharField()
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    visibility = serializers.CharField()


class SaveTeamSerializer(Shape):
    template = serializers.CharField(trim_whitespace=False)


class SavedTeamSerializer(Shape):
    slug = serializers.CharField(source="listing.slug")
    version = serializers.IntegerField(source="number")


class CapSerializer(Shape):
    cap_micros = serializers.IntegerField(min_value=1)


class LaunchSerializer(CapSerializer):
    team = serializers.CharField()
    goal = serializers.CharField(allow_blank=True)


class RunSummarySerializer(Shape):
    id = serializers.UUIDField()
    team = serializers.CharField(source="version.listing.slug")
    team_version = serializers.IntegerField(source="version.number")
    goal = serializers.CharField()
    continues = serializers.UUIDField(source="continues_id", allow_null=True)
    created_at = serializers.DateTimeField()
    status = serializers.CharField()
    stop_reason = serializers.SerializerMethodField()
    detail = serializers.CharField()
    verdict = serializers.CharField()
    cap_micros = serializers.IntegerField()
    spent_micros = serializers.IntegerField()

    def get_stop_reason(self, run: Run) -> str | None:
        return run.stop_reason or None


class RunSerializer(RunSummarySerializer):
    outputs = serializers.SerializerMethodField()
    files = serializers.SerializerMethodField()

    def get_outputs(self, run: Run) -> dict[str, Any]:
        ended = queries.ending(run)
        return ended.outputs if ended else {}

    def get_files(self, run: Run) -> dict[str, Any]:
        return {path: file.model_dump() for path, file in queries.files(run).items()}


class AfterSerializer(Shape):
    after = serializers.IntegerField(min_value=0, max_value=queries.MAX_SEQ, default=0)


class EventsSerializer(Shape):
    results = serializers.ListField(child=serializers.DictField())
    next = serializers.URLField(allow_null=True)


class CallSerializer(Shape):
    title = serializers.CharField()
    role = serializers.CharField()
    model = serializers.CharField()
    outcome = serializers.CharField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    estimated = serializers.BooleanField()
    reserved_micros = serializers.IntegerField()
    charged_micros = serializers.IntegerField()


class ReviewSerializer(Shape):
    title = serializers.CharField()
    round = serializers.IntegerField()
    reviewer = serializers.CharField()
    verdict = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField())


class ReceiptSerializer(Shape):
    cap_micros = serializers.IntegerField()
    spent_micros = serializers.IntegerField()
    calls = CallSerializer(many=True)
    reviews = ReviewSerializer(many=True)


class WalletSerializer(Shape):
    available_micros = serializers.IntegerField()
    held_micros = serializers.IntegerField()
