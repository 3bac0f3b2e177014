import uuid
from datetime import datetime, timedelta

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Mod, Now
from django.db.models.lookups import Exact

from marketplace.gateway import MICROS_PER_CENT, Mode
from marketplace.ledger.models import Wallet

REFERENCE_PREFIX = "payout:"
FIRST_RETRY = timedelta(minutes=2)  # longer than an attempt can take
LONGEST_RETRY = timedelta(hours=1)


class ConnectedAccount(models.Model):
    """Where a wallet's payouts go. The fake, a test key and a live key each know nothing of the others' accounts."""

    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="connected_accounts", db_index=False)
    mode = models.CharField(max_length=10)  # a `gateway.Mode`
    stripe_id = models.CharField(max_length=255, blank=True)  # empty until Stripe has answered
    key = models.UUIDField(default=uuid.uuid4)  # under which Stripe is asked to make it
    key_made_at = models.DateTimeField(db_default=Now())
    is_ready = models.BooleanField(default=False)  # when Stripe was last asked

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["wallet", "mode"], name="one_connected_account"),
            models.UniqueConstraint(fields=["stripe_id"], condition=~Q(stripe_id=""), name="one_owner_per_account"),
        ]

    def __str__(self) -> str:
        return f"connected account of wallet {self.wallet_id}"

    @property
    def is_live(self) -> bool:
        return self.mode == Mode.LIVE


class Errand(models.Model):
    """Something that Stripe must do once. The row is saved first, and its `reference` is the idempotency key."""

    class State(models.TextChoices):
        PENDING = "pending"  # Stripe may or may not have done it
        DONE = "done"
        REFUSED = "refused"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    amount_micros = models.BigIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    stripe_id = models.CharField(max_length=255, blank=True)
    refusal = models.TextField(blank=True)
    attempts = models.IntegerField(default=0)
    due_at = models.DateTimeField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["due_at"], condition=Q(state="pending"), name="pending_%(class)ss")]
        constraints = [
            models.CheckConstraint(
                condition=Q(Exact(Mod(F("amount_micros"), MICROS_PER_CENT), 0), amount_micros__gt=0),
                name="%(class)s_is_whole_cents",
            ),
            models.CheckConstraint(
                condition=Q(state="done") ^ Q(stripe_id=""), name="%(class)s_is_done_once_stripe_names_it"
            ),
            models.UniqueConstraint(fields=["stripe_id"], condition=~Q(stripe_id=""), name="%(class)s_is_booked_once"),
        ]

    def __str__(self) -> str:
        return f"{self._meta.model_name} {self.pk}"

    def claim(self, *, now: datetime) -> bool:
        """Counts an attempt before it is made, and puts the next one off. False if it is not this caller's turn."""
        wait = min(FIRST_RETRY * 2 ** min(self.attempts, 10), LONGEST_RETRY)
        turn = {"pk": self.pk, "state": self.State.PENDING, "attempts": self.attempts, "due_at__lte": now}
        is_ours = type(self)._default_manager.filter(**turn).update(attempts=F("attempts") + 1, due_at=now + wait)
        self.attempts += is_ours
        return bool(is_ours)


class Payout(Errand):
    """A transfer to a connected account. Stripe pays the creator's bank from there, on its own schedule."""

    account = models.ForeignKey(ConnectedAccount, on_delete=models.PROTECT, related_name="payouts")
    was_returned = models.BooleanField(default=False)  # to the earnings, after a refusal

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.pk}"

    def reversals_micros(self, state: Errand.State) -> int:
        return sum(each.amount_micros for each in self.reversals.all() if each.state == state)


class Reversal(Errand):
    """Part of a payout taken back: for a debt, or with no attempts by somebody in Stripe's dashboard."""

    payout = models.ForeignKey(Payout, on_delete=models.PROTECT, related_name="reversals")

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.payout_id}/{self.pk}"
