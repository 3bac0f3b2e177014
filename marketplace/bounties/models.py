import uuid
from typing import get_args

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now

from agents_runtime.core.outcome import Status, Verdict
from agents_runtime.template.presentation import Category
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.earnings.models import Sale
from marketplace.ledger.models import Wallet
from marketplace.runs.models import Run, SealedChecks, Upload

REFERENCE_PREFIX = "bounty:"
CATEGORIES: tuple[str, ...] = get_args(Category)


class Bounty(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        AWARDED = "awarded"
        EXPIRED = "expired"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    poster = models.ForeignKey(User, on_delete=models.PROTECT, related_name="bounties")
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="bounties")
    idempotency_key = models.CharField(max_length=255, blank=True)
    title = models.TextField()
    goal = models.TextField()
    category = models.CharField(max_length=20)
    sealed = models.OneToOneField(SealedChecks, on_delete=models.PROTECT, related_name="bounty")
    reward_micros = models.BigIntegerField()
    created_at = models.DateTimeField()
    deadline = models.DateTimeField()

    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    closed_at = models.DateTimeField(null=True)
    taken_down_for = models.TextField(blank=True)
    winner = models.OneToOneField("Entry", on_delete=models.PROTECT, null=True, related_name="+")
    sale = models.OneToOneField(Sale, on_delete=models.PROTECT, null=True, related_name="bounty")
    # The poster's own copies, which outlive the winner's account.
    delivery = models.OneToOneField(Upload, on_delete=models.SET_NULL, null=True, related_name="+")
    receipt = models.TextField(blank=True)
    salted_checks = models.TextField(blank=True, db_default="", default="")  # the line that the receipt commits to

    class Meta:
        indexes = [models.Index(fields=["deadline"], condition=Q(state="open"), name="open_bounties")]
        constraints = [
            models.CheckConstraint(
                condition=Q(reward_micros__gt=0, deadline__gt=F("created_at")), name="bounty_can_be_won"
            ),
            models.CheckConstraint(
                condition=Q(state="open", closed_at=None, winner=None, sale=None)
                | Q(state="awarded", closed_at__isnull=False, winner__isnull=False, sale__isnull=False)
                | Q(state__in=["expired", "cancelled"], closed_at__isnull=False, winner=None, sale=None),
                name="bounty_fits_its_state",
            ),
            models.UniqueConstraint(
                fields=["poster", "idempotency_key"], condition=~Q(idempotency_key=""), name="one_bounty_per_key"
            ),
        ]

    def __str__(self) -> str:
        return f"bounty {self.pk}"

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state == Bounty.State.OPEN

    @property
    def is_taken_down(self) -> bool:
        return bool(self.taken_down_for)

    @property
    def label(self) -> str:
        return "A bounty that was taken down" if self.is_taken_down else self.title


class Entry(models.Model):
    """A run of a creator's own team, judged by the bounty's checks. Its entrant is the run's owner."""

    bounty = models.ForeignKey(Bounty, on_delete=models.PROTECT, related_name="entries")
    run = models.OneToOneField(Run, on_delete=models.PROTECT, related_name="bounty_entry")
    split = models.JSONField()  # an `earnings.splits.Split`, fixed on entering
    stake_micros = models.BigIntegerField()
    is_forfeited = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(stake_micros__gt=0) | Q(stake_micros=0, is_forfeited=False), name="stake_is_sound"
            )
        ]

    def __str__(self) -> str:
        return f"entry {self.pk}"

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.bounty_id}/{self.pk}"

    @property
    def public_team(self) -> Listing | None:
        """No operator has read the name of any other."""
        listing = self.run.version.listing
        return listing if listing.offered_id and listing.visibility == Listing.Visibility.PUBLIC else None

    @property
    def standing(self) -> str:
        if self.run.ended_at is None:
            return "working" if self.bounty.is_open else "stopped"
        if self.run.verdict != Verdict.VERIFIED:
            return "stopped" if self.run.status == Status.STOPPED else "failed"
        if self.run.ended_at >= self.bounty.deadline:
            return "late"
        return "won" if self.bounty.winner_id == self.pk else "passed"


class Rule(models.Model):
    """Enters a team in every open bounty that fits."""

    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="bounty_rules")
    listing = models.ForeignKey(Listing, on_delete=models.CASCADE, related_name="+")
    words = models.TextField(blank=True)  # any one of them
    category = models.CharField(max_length=20, blank=True)
    least_reward_micros = models.BigIntegerField()
    cap_micros = models.BigIntegerField()
    stake_micros = models.BigIntegerField()
    monthly_budget_micros = models.BigIntegerField()
    is_paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(
                    cap_micros__gt=0,
                    stake_micros__gte=0,
                    least_reward_micros__gte=0,
                    monthly_budget_micros__gte=F("cap_micros") + F("stake_micros"),
                ),
                name="rule_can_afford_an_entry",
            )
        ]

    def __str__(self) -> str:
        return f"rule {self.pk}"


class Firing(models.Model):
    """What a rule did about a bounty."""

    rule = models.ForeignKey(Rule, on_delete=models.CASCADE, related_name="firings", db_index=False)
    bounty = models.ForeignKey(Bounty, on_delete=models.CASCADE, related_name="firings")
    entry = models.OneToOneField(Entry, on_delete=models.PROTECT, null=True, related_name="firing")
    skipped_for = models.TextField(blank=True)
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rule", "bounty"], name="a_rule_fires_once"),
            models.CheckConstraint(
                condition=Q(entry__isnull=False, skipped_for="") | (Q(entry=None) & ~Q(skipped_for="")),
                name="entered_or_says_why",
            ),
        ]

    def __str__(self) -> str:
        return f"rule {self.rule_id} on bounty {self.bounty_id}"
