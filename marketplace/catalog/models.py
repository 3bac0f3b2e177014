import functools

from django.db import models
from django.db.models.functions import Now

from agents_runtime.template import Team, parse_team
from marketplace.accounts.models import User


class Listing(models.Model):
    class Visibility(models.TextChoices):
        PRIVATE = "private"
        PUBLIC = "public"
        UNLISTED = "unlisted"  # anyone can run it, but no list shows it

    slug = models.SlugField(max_length=80, unique=True)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="listings")  # None: built in
    name = models.CharField(max_length=60)
    visibility = models.CharField(max_length=20, choices=Visibility)
    # From the latest version, for lists and search.
    title = models.CharField(max_length=80)
    summary = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_listing_per_owner_and_name")]

    def __str__(self) -> str:
        return self.slug


class Version(models.Model):
    """A trigger refuses any change to a version's text."""

    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    template = models.TextField()
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["listing", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.listing} v{self.number}"

    @property
    def team(self) -> Team:
        return _parsed(self.template)


_parsed = functools.lru_cache(maxsize=256)(parse_team)
