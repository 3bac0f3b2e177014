from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Coalesce, Now

from marketplace.catalog.models import Listing
from marketplace.runs.models import Run


class Key(models.Model):
    """An Ed25519 key: a team's, or with no listing the store's. A retired one has lost its secret half."""

    did = models.CharField(max_length=60, unique=True)
    listing = models.ForeignKey(Listing, on_delete=models.CASCADE, null=True, related_name="keys")
    sealed = models.TextField(blank=True)  # the seed, encrypted with the vault's key
    created_at = models.DateTimeField(db_default=Now())
    retired_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Coalesce("listing", Value(0)), condition=Q(retired_at=None), name="one_key_in_use_for_each"
            ),
            models.CheckConstraint(condition=Q(retired_at=None) | Q(sealed=""), name="a_retired_key_cannot_sign"),
        ]

    def __str__(self) -> str:
        return self.did


class Receipt(models.Model):
    """A trigger refuses any change. It goes only with its buyer's account."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, primary_key=True, related_name="receipt")
    text = models.TextField()
    secret = models.CharField(max_length=64)  # from which the salts of its events and checks are made
    issued_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"receipt of run {self.pk}"
