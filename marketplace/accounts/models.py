from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower, Now
from django.utils import timezone


class Party(models.Model):
    """Whoever a wallet belongs to. It outlives a deleted user, since the ledger forgets nothing."""

    class Kind(models.TextChoices):
        PERSON = "person"
        ORGANISATION = "organisation"

    kind = models.CharField(max_length=20, choices=Kind)

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    party = models.OneToOneField(Party, on_delete=models.PROTECT, related_name="+")
    is_active = models.BooleanField(default=True)
    is_operator = models.BooleanField(db_default=False, default=False)
    suspended_at = models.DateTimeField(null=True)  # they can still sign in, read, export and leave
    suspended_for = models.TextField(db_default="", default="", blank=True)
    created_at = models.DateTimeField(db_default=Now())

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_user_per_email")]


class Profile(models.Model):
    """All that other people see of a user. An e-mail address is never shown."""

    user = models.OneToOneField(User, on_delete=models.CASCADE, related_name="profile")
    handle = models.SlugField(max_length=40, unique=True)
    name = models.CharField(max_length=80)
    about = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Scope(models.TextChoices):
    READ = "read", "Read your runs, files, teams and balances"
    RUN = "run", "Install teams; start, answer and stop runs"
    CREATE = "create", "Write, measure, price and publish teams"
    MONEY = "money", "Top up, refund, stake, post bounties and take earnings"
    MANAGE = "manage", "Change triggers, standing rules, webhooks, secrets, sharing and organisations"


class ApiToken(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)  # SHA-256; the token itself is shown once and not kept
    hint = models.CharField(max_length=12)
    name = models.CharField(max_length=60, db_default="", default="", blank=True)  # empty if `agentstore user` made it
    created_at = models.DateTimeField(db_default=Now())
    last_used_at = models.DateTimeField(null=True)  # to the minute
    scopes = ArrayField(models.CharField(max_length=20), null=True)  # None: all of them
    expires_at = models.DateTimeField(null=True)
    limit_micros = models.BigIntegerField(null=True)  # on all that it ever spends

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "name"], condition=~models.Q(name=""), name="one_token_per_name"),
            models.CheckConstraint(
                condition=models.Q(limit_micros=None)
                | (models.Q(scopes__isnull=False) & ~models.Q(scopes__contains=["manage"])),
                name="a_limited_token_sets_up_no_standing_order",
            ),
        ]

    def __str__(self) -> str:
        return self.name or "Made at the command line"

    @property
    def allowed(self) -> list[Scope]:
        return [scope for scope in Scope if self.scopes is None or scope in self.scopes]

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
