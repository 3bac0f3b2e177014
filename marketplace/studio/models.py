import uuid

from django.db import models
from django.db.models.functions import Now

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version


class Draft(models.Model):
    """A team as its creator last typed it, valid or not."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="drafts")
    text = models.TextField()
    revision = models.PositiveIntegerField(default=1)  # a save names the one it began from, so tabs cannot clash
    note = models.TextField(blank=True)  # what an import chose or left out, a line each
    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, null=True, related_name="drafts")  # published to
    forked_from = models.ForeignKey(Version, on_delete=models.PROTECT, null=True, related_name="+")
    royalty_owed_bps = models.PositiveIntegerField(db_default=0, default=0)  # what was asked when it was forked
    scratch = models.OneToOneField(Listing, on_delete=models.PROTECT, null=True, related_name="+")  # for test runs
    saved_at = models.DateTimeField(db_default=Now())

    # Read from the text as it is saved, so that a list parses nothing.
    title = models.CharField(max_length=80, db_default="", default="", blank=True)
    is_valid = models.BooleanField(db_default=False, default=False)

    def __str__(self) -> str:
        return f"draft {self.pk}"
