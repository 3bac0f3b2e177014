from django.db import models
from django.db.models.functions import Now

from marketplace.accounts.models import ApiToken, User
from marketplace.runs.models import Run


class Commitment(models.Model):
    """Money that a token with a spending limit has set going."""

    token = models.ForeignKey(ApiToken, on_delete=models.CASCADE, related_name="commitments", db_index=False)
    subject = models.TextField()  # so that a request which is repeated counts once
    amount_micros = models.BigIntegerField()
    run = models.ForeignKey(Run, on_delete=models.SET_NULL, null=True, related_name="+")  # its bill replaces the amount

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "subject"], name="one_commitment_per_subject")]

    def __str__(self) -> str:
        return self.subject


class UsedKey(models.Model):
    """An idempotency key, for a service that keeps none of its own."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)  # of the request
    result = models.TextField(blank=True)  # the id of what it made; empty until it has succeeded
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_per_key")]

    def __str__(self) -> str:
        return self.key


class TaskContext(models.Model):
    """The name under which an A2A client has grouped a run with others."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, primary_key=True, related_name="task_context")
    name = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.name
