from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.catalog.models import Listing
from marketplace.ledger.models import Wallet

WHOLE_BPS = 10_000
REFERENCE_PREFIX = "sale:"


class Policy(models.Model):
    """The operator's terms. There is one row, or none while the defaults stand."""

    id = models.BooleanField(primary_key=True, default=True)
    creator_share_bps = models.PositiveIntegerField(default=8_000)
    holding_days = models.PositiveIntegerField(default=7)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(id=True, creator_share_bps__lte=WHOLE_BPS), name="one_sound_policy")
        ]

    def __str__(self) -> str:
        return "the store's terms"

    @classmethod
    def current(cls) -> "Policy":
        return cls.objects.first() or cls()

    @property
    def creator_share_percent(self) -> Decimal:
        return Decimal(self.creator_share_bps) / 100


class Sale(models.Model):
    """A fee that was paid. It waits in its payer's `fees` account, so paying a creator locks no row of theirs."""

    class Kind(models.TextChoices):
        RUN = "run", "Run"
        ONE_TIME = "one_time", "One-time purchase"
        DELIVERY = "delivery", "Delivery bought"
        BOUNTY = "bounty", "Bounty"
        WAGE = "wage", "Work in a run"

    key = models.CharField(max_length=200, unique=True)
    subject = models.CharField(max_length=100, db_index=True)  # what it was for, such as `run:ID`
    kind = models.CharField(max_length=20, choices=Kind)
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="purchases")
    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, null=True, related_name="sales")
    amount_micros = models.BigIntegerField()
    created_at = models.DateTimeField(db_default=Now())
    matures_at = models.DateTimeField()
    is_contested = models.BooleanField(default=False)
    matured_at = models.DateTimeField(null=True)
    refunded_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["matures_at"], condition=Q(matured_at=None, refunded_at=None), name="maturing_sales")
        ]
        constraints = [
            models.CheckConstraint(condition=Q(amount_micros__gt=0), name="sale_is_positive"),
            models.UniqueConstraint(
                fields=["wallet", "listing"], condition=Q(kind="one_time", refunded_at=None), name="bought_once"
            ),
        ]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.pk}"

    @property
    def state(self) -> str:
        if self.refunded_at:
            return "refunded"
        return "contested" if self.is_contested else "matured" if self.matured_at else "maturing"


class Share(models.Model):
    """What a sale's shares leave is the store's."""

    class Role(models.TextChoices):
        CREATOR = "creator", "Fee"
        ROYALTY = "royalty", "Royalty"
        PERSON = "person", "Wage"

    sale = models.ForeignKey(Sale, on_delete=models.PROTECT, related_name="shares")
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="shares")
    role = models.CharField(max_length=20, choices=Role)
    amount_micros = models.BigIntegerField()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(amount_micros__gt=0), name="share_is_positive")]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return f"{REFERENCE_PREFIX}{self.sale_id}/{self.pk}"
