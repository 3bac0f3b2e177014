"""The shapes of bounties, entries and rules. None of the answers has a place for the checks."""

from django.utils import timezone
from rest_framework import serializers

from marketplace.api.serializers import CapSerializer, ChecksField, Shape
from marketplace.bounties import rules
from marketplace.bounties.models import Bounty, Rule


class PostBountySerializer(Shape):
    title = serializers.CharField(allow_blank=True)
    goal = serializers.CharField(allow_blank=True)
    category = serializers.CharField(required=False)
    checks = ChecksField(help_text="Hidden from entrants. At least one is a row.")
    reward_micros = serializers.IntegerField()
    hours = serializers.IntegerField(help_text="Until the deadline.")


class BountySerializer(Shape):
    id = serializers.UUIDField()
    title = serializers.SerializerMethodField()
    goal = serializers.SerializerMethodField()
    category = serializers.CharField()
    reward_micros = serializers.IntegerField()
    state = serializers.CharField(help_text="open, awarded, expired or cancelled.")
    is_taken_down = serializers.BooleanField()
    entry_count = serializers.IntegerField()
    winner = serializers.IntegerField(source="winner_id", allow_null=True, help_text="The id of an entry.")
    created_at = serializers.DateTimeField()
    deadline = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)

    def get_title(self, bounty: Bounty) -> str:
        return bounty.label

    def get_goal(self, bounty: Bounty) -> str:
        return "" if bounty.is_taken_down else bounty.goal


class EnterSerializer(CapSerializer):
    team = serializers.CharField()
    stake_micros = serializers.IntegerField(required=False)


class EntrySerializer(Shape):
    id = serializers.IntegerField()
    team = serializers.CharField(source="public_team.slug", allow_null=True, help_text="null unless it is public.")
    standing = serializers.CharField(help_text="working, won, passed, late, failed or stopped.")
    steps_done = serializers.IntegerField()
    stake_micros = serializers.IntegerField()
    is_forfeited = serializers.BooleanField()
    created_at = serializers.DateTimeField(source="run.created_at")
    ended_at = serializers.DateTimeField(source="run.ended_at", allow_null=True)


class OwnEntrySerializer(EntrySerializer):
    team = serializers.CharField(source="run.version.listing.slug")
    bounty = serializers.UUIDField(source="bounty_id")
    run = serializers.UUIDField(source="run_id")


class AddRuleSerializer(EnterSerializer):
    words = serializers.CharField(required=False, allow_blank=True, help_text="Separated by commas; any one will do.")
    category = serializers.CharField(required=False, allow_blank=True)
    least_reward_micros = serializers.IntegerField(required=False)
    monthly_budget_micros = serializers.IntegerField()


class PauseRuleSerializer(Shape):
    is_paused = serializers.BooleanField()


class RuleSerializer(AddRuleSerializer, PauseRuleSerializer):
    id = serializers.IntegerField()
    team = serializers.CharField(source="listing.slug")
    used_micros = serializers.SerializerMethodField(help_text="Of this month's budget.")

    def get_used_micros(self, rule: Rule) -> int:
        return rules.used_micros(rule, now=timezone.now())


class FiringSerializer(Shape):
    bounty = serializers.UUIDField(source="bounty_id")
    entry = serializers.IntegerField(source="entry_id", allow_null=True)
    skipped_for = serializers.CharField()
    created_at = serializers.DateTimeField()
