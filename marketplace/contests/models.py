from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.accounts.models import User
from marketplace.ledger.models import Wallet
from marketplace.runs.models import Run

REFERENCE_PREFIX = "contest:"


class Contest(models.Model):
    """A request to have back what a run cost one side."""

    class Side(models.TextChoices):
        BUYER = "buyer"
        GUARANTOR = "guarantor"
        POSTER = "poster"  # of the bounty that the run won

    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"

    run = models.ForeignKey(Run, on_delete=models.PROTECT, related_name="contests", db_index=False)
    side = models.CharField(max_length=20, choices=Side)
    claimant = models.ForeignKey(User, on_delete=models.PROTECT, related_name="contests")
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="contests")  # that a refund goes to
    reason = models.TextField()  # only operators read it
    created_at = models.DateTimeField(db_default=Now())

    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    answer = models.TextField(blank=True)  # the operator's reason, which both sides read
    closed_at = models.DateTimeField(null=True)
    refunded_fees_micros = models.BigIntegerField(default=0)
    refunded_charges_micros = models.BigIntegerField(default=0)  # for model calls, at the platform's cost

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(state="open"), name="open_contests")]
        constraints = [
            models.UniqueConstraint(fields=["run", "side"], name="one_contest_per_side"),
            models.CheckConstraint(
                condition=Q(state="open", closed_at=None) | (~Q(state="open") & Q(closed_at__isnull=False)),
                name="a_closed_contest_has_a_date",
            ),
            models.CheckConstraint(
                condition=Q(refunded_fees_micros=0, refunded_charges_micros=0)
                | Q(state="upheld", refunded_fees_micros__gte=0, refunded_charges_micros__gte=0),
                name="only_an_upheld_contest_refunds",
            ),
        ]

    def __str__(self) -> str:
        return f"contest {self.pk}"

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def refunded_micros(self) -> int:
        return self.refunded_fees_micros + self.refunded_charges_micros
