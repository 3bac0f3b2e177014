from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from marketplace.accounts.models import User


class Erasure(models.Model):
    """The slow part of a deletion, which a worker finishes. The row goes when it has."""

    user = models.OneToOneField(User, on_delete=models.PROTECT, null=True, related_name="+")  # None for expired runs
    digests = ArrayField(models.CharField(max_length=64))  # of the files that their runs and uploads named
    is_set_aside = models.BooleanField(default=False)
    due_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"erasure {self.pk}"
