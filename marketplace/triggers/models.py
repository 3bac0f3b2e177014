import uuid
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now

from marketplace.accounts.models import User
from marketplace.installs.models import Install
from marketplace.runs.models import Run


class Trigger(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="triggers")  # its runs are theirs
    install = models.ForeignKey(Install, on_delete=models.CASCADE, related_name="triggers")
    name = models.CharField(max_length=60)
    goal = models.TextField(blank=True)  # empty if each delivery brings one
    inputs = models.JSONField(default=dict)
    checks = models.JSONField(default=dict)
    cap_micros = models.BigIntegerField()
    monthly_cap_micros = models.BigIntegerField()
    time_zone = models.CharField(max_length=64)  # of its schedule, and of its months
    created_at = models.DateTimeField(db_default=Now())

    schedule = models.CharField(max_length=200, blank=True)
    next_at = models.DateTimeField(null=True, db_index=True)  # None while it is paused

    digest = models.CharField(max_length=64, blank=True)  # SHA-256 of the secret in its address
    mapping = models.JSONField(default=dict)  # `goal`, or an input's name → a path in the body

    paused_for = models.TextField(blank=True)  # empty unless it is paused
    failures = models.PositiveIntegerField(default=0)  # in a row
    told_of_cap_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest"], condition=~Q(digest=""), name="one_trigger_per_address"),
            models.UniqueConstraint(fields=["owner", "install", "name"], name="one_trigger_per_name"),
            models.CheckConstraint(
                condition=(Q(schedule="") & ~Q(digest="")) | (~Q(schedule="") & Q(digest="")),
                name="a_trigger_has_a_schedule_or_an_address",
            ),
            models.CheckConstraint(
                condition=Q(cap_micros__range=(1, F("monthly_cap_micros"))), name="a_month_covers_one_run"
            ),
        ]

    def __str__(self) -> str:
        return f"trigger {self.pk}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Firing(models.Model):
    """What became of one tick or one delivery."""

    trigger = models.ForeignKey(Trigger, on_delete=models.CASCADE, related_name="firings", db_index=False)
    occasion = models.CharField(max_length=255, blank=True)  # the tick, or the sender's id; empty if it gave none
    run = models.OneToOneField(Run, on_delete=models.CASCADE, null=True, related_name="+")
    refused_for = models.TextField(blank=True)
    is_open = models.BooleanField(default=False)  # its run's ending has not yet been counted
    created_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["trigger", "-created_at"], name="firings_by_trigger"),
            models.Index(fields=["trigger"], condition=Q(is_open=True), name="open_firings"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["trigger", "occasion"],
                condition=Q(run__isnull=False) & ~Q(occasion=""),
                name="one_run_per_occasion",
            )
        ]

    def __str__(self) -> str:
        return f"firing {self.pk}"
