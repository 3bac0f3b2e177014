"""The triggers in the migrations keep these tables honest, whatever code or person writes to them."""

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now

from marketplace.accounts.models import Party
from marketplace.ledger import kinds


class Currency(models.TextChoices):
    USD = "usd"
    DEMO = "demo"  # play money: no transfer can turn it into the other kind

    @classmethod
    def in_use(cls) -> "Currency":
        return cls.DEMO if settings.LOCAL_MODE else cls.USD


class Wallet(models.Model):
    party = models.ForeignKey(Party, on_delete=models.PROTECT, related_name="wallets")
    currency = models.CharField(max_length=10, choices=Currency)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["party", "currency"], name="one_wallet_per_currency")]

    def __str__(self) -> str:
        return f"wallet {self.pk} ({self.currency})"

    @property
    def is_demo(self) -> bool:
        return self.currency == Currency.DEMO


class Account(models.Model):
    """The platform's accounts are kept per wallet and added up when asked, so no row is locked by every run."""

    Kind = kinds.AccountKind

    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="accounts")
    kind = models.CharField(max_length=30, choices=kinds.account_kinds)
    balance_micros = models.BigIntegerField(default=0)  # only a transfer's trigger can change it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["wallet", "kind"], name="one_account_per_kind"),
            models.CheckConstraint(
                condition=~Q(kind__in=[kind.value for kind in kinds.NEVER_NEGATIVE]) | Q(balance_micros__gte=0),
                name="set_aside_is_not_negative",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} of wallet {self.wallet_id}"


class Transfer(models.Model):
    """Both entries of a movement in one row, so that an unbalanced one cannot be written."""

    Kind = kinds.TransferKind

    key = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=30, choices=kinds.transfer_kinds)
    source = models.ForeignKey(Account, on_delete=models.PROTECT, related_name="outgoing")
    destination = models.ForeignKey(Account, on_delete=models.PROTECT, related_name="incoming")
    amount_micros = models.BigIntegerField()
    reference = models.CharField(max_length=100, db_index=True)  # what it was for, such as `run:ID`
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(amount_micros__gt=0), name="transfer_is_positive"),
            models.CheckConstraint(condition=~Q(source=F("destination")), name="transfer_has_two_accounts"),
        ]

    def __str__(self) -> str:
        return self.key
