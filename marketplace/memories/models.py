from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVectorField
from django.db import models

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing


class Memory(models.Model):
    """Belongs to an install: a buyer, never the team's creator, and a listing in all its versions."""

    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memories", db_index=False)
    listing = models.ForeignKey(Listing, on_delete=models.CASCADE, related_name="memories")
    run_id = models.UUIDField(null=True)  # the last to write it
    kind = models.CharField(max_length=10)
    text = models.TextField()
    topic = models.TextField()
    name = models.TextField()
    importance = models.PositiveSmallIntegerField()
    keywords = SearchVectorField()
    # A plain array that queries cast, so that the table is the same with and without pgvector.
    vector = ArrayField(models.FloatField(), null=True)
    embedder = models.CharField(max_length=80, default="")
    used_at = models.DateTimeField()
    fades_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["owner", "listing", "topic"])]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "listing", "topic", "name"], condition=~models.Q(name=""), name="one_memory_per_name"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"
