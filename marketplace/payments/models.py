"""Our record of money that comes in. A row that moves money changes only while its wallet is locked."""

import uuid

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.ledger.models import Wallet

REFERENCE_PREFIX = "top-up:"
WRITE_OFF_PREFIX = "write-off:"


class TopUp(models.Model):
    class State(models.TextChoices):
        STARTING = "starting", "Not started"  # Stripe has not answered with a checkout
        OPEN = "open", "Not paid yet"
        PENDING = "pending", "Pending"  # a delayed method, such as a bank debit
        PAID = "paid", "Paid"
        FAILED = "failed", "Failed"
        EXPIRED = "expired", "Cancelled"
        MISMATCHED = "mismatched", "Held for review"  # Stripe took another amount or currency

    UNFINISHED = (State.STARTING, State.OPEN, State.PENDING, State.MISMATCHED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="top_ups")
    key = models.CharField(max_length=64)
    amount_micros = models.BigIntegerField()
    mode = models.CharField(max_length=10)  # of the Stripe key that it came through
    state = models.CharField(max_length=20, choices=State, default=State.STARTING)
    page_url = models.TextField()  # kept, since Stripe replays a request only if it is the same
    checkout_id = models.CharField(max_length=255, blank=True)
    checkout_url = models.TextField(blank=True)
    payment_id = models.CharField(max_length=255, blank=True, db_index=True)
    created_at = models.DateTimeField(db_default=Now())
    paid_at = models.DateTimeField(null=True)

    # Every look at Stripe takes a number first, so that a slow one cannot undo what a later one booked.
    looks = models.PositiveIntegerField(default=0)
    look_booked = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)  # of the next look, while anything about it is unsettled
    waits = models.PositiveIntegerField(default=0)  # the reconciler's looks at it, which grow further apart
    fault = models.TextField(blank=True)  # of the last look

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["wallet", "key"], name="one_top_up_per_key"),
            models.UniqueConstraint(fields=["checkout_id"], condition=~Q(checkout_id=""), name="one_per_checkout"),
            models.CheckConstraint(condition=Q(amount_micros__gt=0), name="top_up_is_positive"),
            models.CheckConstraint(
                condition=Q(state="paid", paid_at__isnull=False) | (~Q(state="paid") & Q(paid_at=None)),
                name="paid_stays_paid",
            ),
        ]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.pk}"

    @property
    def is_test(self) -> bool:
        return self.mode != "live"

    @property
    def can_be_paid(self) -> bool:
        return self.state in (self.State.STARTING, self.State.OPEN)

    @property
    def refunded_micros(self) -> int:
        return sum(refund.amount_micros for refund in self.refunds.all() if refund.state != Refund.State.FAILED)

    @property
    def disputed_micros(self) -> int:
        return sum(dispute.withdrawn_micros for dispute in self.disputes.all())

    @property
    def kept_micros(self) -> int:
        """What the store still has of it. A dispute can take more than there was."""
        return self.amount_micros - self.refunded_micros - self.disputed_micros if self.paid_at else 0


class Refund(models.Model):
    """The money leaves the wallet when the row is made, and comes back if the refund fails."""

    class State(models.TextChoices):
        REQUESTED = "requested", "Being sent"  # Stripe may or may not have it
        PENDING = "pending", "On its way"
        SUCCEEDED = "succeeded", "Refunded"
        FAILED = "failed", "Failed"

    UNFINISHED = (State.REQUESTED, State.PENDING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    top_up = models.ForeignKey(TopUp, on_delete=models.PROTECT, related_name="refunds")
    key = models.CharField(max_length=64, blank=True)  # empty if it was begun in Stripe's dashboard
    stripe_id = models.CharField(max_length=255, blank=True)
    amount_micros = models.BigIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.REQUESTED)
    why_failed = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(fields=["top_up", "key"], condition=~Q(key=""), name="one_refund_per_key"),
            models.UniqueConstraint(fields=["stripe_id"], condition=~Q(stripe_id=""), name="refund_is_booked_once"),
            models.CheckConstraint(condition=Q(amount_micros__gt=0), name="refund_is_positive"),
        ]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.top_up_id}/refund:{self.pk}"


class Dispute(models.Model):
    """Money follows what Stripe has withdrawn, never the status, of which Stripe may add more."""

    CLOSED = ("won", "lost", "prevented", "warning_closed")

    top_up = models.ForeignKey(TopUp, on_delete=models.PROTECT, related_name="disputes")
    stripe_id = models.CharField(max_length=255, unique=True)
    status = models.TextField()
    reason = models.TextField()
    amount_micros = models.BigIntegerField()
    withdrawn_micros = models.BigIntegerField(default=0)
    moves = models.JSONField(default=list)  # each change of `withdrawn_micros`, in order
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.stripe_id

    @property
    def is_open(self) -> bool:
        return self.status not in self.CLOSED

    def reference_of(self, move: int) -> str:
        return f"{REFERENCE_PREFIX}{self.top_up_id}/dispute:{self.pk}.{move}"


class WriteOff(models.Model):
    """Below zero, it takes an earlier one back, because the money that made the debt has returned."""

    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="write_offs")
    amount_micros = models.BigIntegerField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.CheckConstraint(condition=~Q(amount_micros=0), name="write_off_is_something")]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return f"{WRITE_OFF_PREFIX}{self.pk}"


class Event(models.Model):
    """What an event was about. Its body is not kept: it is never believed, and it holds the payer's details."""

    id = models.CharField(primary_key=True, max_length=255)
    type = models.CharField(max_length=255)
    object_id = models.CharField(max_length=255, blank=True)
    object_kind = models.CharField(max_length=255, blank=True)
    payment_id = models.CharField(max_length=255, blank=True)
    was_missed = models.BooleanField(default=False)  # the reconciler found it before any webhook came
    received_at = models.DateTimeField(db_default=Now(), db_index=True)
    due_at = models.DateTimeField(null=True, db_index=True)  # None once it is handled, or given up on
    attempts = models.PositiveSmallIntegerField(default=0)
    fault = models.TextField(blank=True)
    handled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.id


class Bookmark(models.Model):
    """How far the reconciler has read Stripe's list of events."""

    mode = models.CharField(primary_key=True, max_length=10)
    read_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.mode


class LowBalanceNotice(models.Model):
    wallet = models.OneToOneField(Wallet, on_delete=models.PROTECT, related_name="notice")
    threshold_micros = models.BigIntegerField()
    is_told = models.BooleanField(default=False)  # of this fall below the threshold
    failures = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(threshold_micros__gt=0), name="threshold_is_positive")]

    def __str__(self) -> str:
        return f"the notice of wallet {self.wallet_id}"
