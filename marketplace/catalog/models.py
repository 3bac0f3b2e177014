import functools

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat, Lower, Now

from agents_runtime.template import Team, reread_team
from marketplace.accounts.models import User
from marketplace.organisations.models import Organisation


class Pricing(models.TextChoices):
    FREE = "free"
    PER_RUN = "per_run", "Per run"
    ONE_TIME = "one_time", "One-time purchase"
    PER_SUCCESS = "per_success", "Per success"
    GUARANTEED = "guaranteed"

    @property
    def is_for_results(self) -> bool:
        """Whether the fee is due only on `verified`, and the code is kept back until it is paid."""
        return self in (Pricing.PER_SUCCESS, Pricing.GUARANTEED)


class Listing(models.Model):
    class Visibility(models.TextChoices):
        PRIVATE = "private"
        PUBLIC = "public"
        UNLISTED = "unlisted"  # anyone can run it, but no list shows it

    slug = models.SlugField(max_length=80, unique=True)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="listings")  # None: built in
    # Such a team is private to the members, and stays with them when its owner leaves.
    organisation = models.ForeignKey(Organisation, on_delete=models.PROTECT, null=True, related_name="listings")
    name = models.CharField(max_length=60)
    visibility = models.CharField(max_length=20, choices=Visibility)
    is_scratch = models.BooleanField(db_default=False, default=False)  # it holds a draft's test runs; no list shows it
    forked_from = models.ForeignKey("Version", on_delete=models.PROTECT, null=True, related_name="forks")
    taken_down_at = models.DateTimeField(null=True)
    taken_down_for = models.TextField(db_default="", default="", blank=True)
    created_at = models.DateTimeField(db_default=Now())

    # The creator's price. A run copies it at launch.
    pricing = models.CharField(max_length=20, choices=Pricing, db_default=Pricing.FREE, default=Pricing.FREE)
    price_micros = models.BigIntegerField(db_default=0, default=0)
    cover_micros = models.BigIntegerField(db_default=0, default=0)  # the most that a guaranteed run may cost the stake
    # In hundredths of a percent of the creators' share: what new forks will owe, and what this one owes its parent.
    royalty_asked_bps = models.PositiveIntegerField(db_default=0, default=0)
    royalty_owed_bps = models.PositiveIntegerField(db_default=0, default=0)

    # `shelf.refresh` sets these from the above and the versions, so that a list reads one table.
    offered = models.ForeignKey("Version", on_delete=models.PROTECT, null=True, related_name="+")  # to strangers
    offered_at = models.DateTimeField(null=True)
    title = models.CharField(max_length=80)
    summary = models.TextField()
    category = models.CharField(max_length=20, db_default="other", default="other")
    tags = ArrayField(models.TextField(), db_default=[], default=list)
    role_titles = ArrayField(models.TextField(), db_default=[], default=list)
    permissions = ArrayField(models.TextField(), db_default=[], default=list)  # each a `permissions.Kind`

    lowered = models.GeneratedField(  # comparing without case at each search is slow
        expression=Lower(Concat("slug", Value(" "), "title", Value(" "), "summary", output_field=models.TextField())),
        output_field=models.TextField(),
        db_persist=True,
    )

    # Kept by the apps that count them.
    rating_count = models.PositiveIntegerField(db_default=0, default=0)
    rating_total = models.PositiveIntegerField(db_default=0, default=0)  # of stars
    install_count = models.PositiveIntegerField(db_default=0, default=0)
    typical_cost_micros = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "name"], condition=Q(organisation=None), name="one_listing_per_owner_and_name"
            ),
            models.UniqueConstraint(fields=["organisation", "name"], name="one_listing_per_organisation_and_name"),
            models.CheckConstraint(
                condition=Q(organisation=None, is_scratch=False) | Q(visibility="private"), name="stays_private"
            ),
            models.CheckConstraint(
                condition=Q(pricing="free", price_micros=0, cover_micros=0)
                | Q(pricing__in=["per_run", "one_time", "per_success"], price_micros__gt=0, cover_micros=0)
                | Q(pricing="guaranteed", cover_micros__gt=0, price_micros__gte=models.F("cover_micros")),
                name="price_fits_its_kind",
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    @property
    def is_built_in(self) -> bool:
        return self.owner_id is None

    @property
    def rating(self) -> float | None:
        return self.rating_total / self.rating_count if self.rating_count else None


class Version(models.Model):
    """Triggers keep its text, notes that an operator may have read and, while its owner stays, an approved one."""

    class State(models.TextChoices):
        PRIVATE = "private"
        IN_REVIEW = "in_review"
        APPROVED = "approved"
        REJECTED = "rejected"

    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    template = models.TextField()
    digest = models.CharField(max_length=64)
    notes = models.TextField(db_default="", default="", blank=True)  # what changed, in the creator's words
    state = models.CharField(max_length=20, choices=State, db_default=State.PRIVATE, default=State.PRIVATE)
    submitted_at = models.DateTimeField(null=True)
    decided_at = models.DateTimeField(null=True)
    rejected_for = models.TextField(db_default="", default="", blank=True)
    withdrawn_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["submitted_at"], condition=Q(state="in_review"), name="versions_in_review")]
        constraints = [models.UniqueConstraint(fields=["listing", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.listing} v{self.number}"

    @property
    def team(self) -> Team:
        return _parsed(self.template)


_parsed = functools.lru_cache(maxsize=256)(reread_team)
