import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.accounts.models import User


class Topic(models.TextChoices):
    RUN_ENDED = "run.ended", "A run ends"
    RUN_NEEDS_YOU = "run.needs_you", "A run needs your answer"
    TRIGGER_PAUSED = "trigger.paused", "A trigger pauses itself"


class Endpoint(models.Model):
    """An address of the user's that takes webhooks."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="endpoints")
    url = models.TextField()
    topics = ArrayField(models.CharField(max_length=30))
    sealed_secret = models.TextField()
    disabled_for = models.TextField(blank=True)  # empty while it is in use
    last_success_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"webhook {self.pk}"  # its address may hold a secret, so no log shows that


class Delivery(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    endpoint = models.ForeignKey(Endpoint, on_delete=models.CASCADE, related_name="deliveries", db_index=False)
    topic = models.CharField(max_length=30)
    body = models.TextField()
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    attempts = models.JSONField(default=list)  # each has `at`, `status` and `error`
    due_at = models.DateTimeField(null=True, db_default=Now())  # while it is pending
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["endpoint", "-created_at"], name="deliveries_by_endpoint"),
            models.Index(fields=["due_at"], condition=Q(state="pending"), name="pending_deliveries"),
        ]

    def __str__(self) -> str:
        return f"delivery {self.pk}"

    @property
    def message_id(self) -> str:
        """The same on every attempt, so that a receiver can drop a repeat."""
        return f"msg_{self.pk.hex}"


class MailSettings(models.Model):
    class OnEnd(models.TextChoices):
        ALWAYS = "always", "Whenever a run ends"
        FAILURES = "failures", "Only when a run does not succeed"
        NEVER = "never", "Never"

    user = models.OneToOneField(User, on_delete=models.CASCADE, primary_key=True, related_name="+")
    on_end = models.CharField(max_length=20, choices=OnEnd, default=OnEnd.ALWAYS)
    counted_on = models.DateField(null=True)
    count = models.PositiveIntegerField(default=0)  # of that day's messages

    def __str__(self) -> str:
        return f"mail settings of {self.user_id}"
