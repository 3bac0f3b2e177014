import uuid

from django.db import models
from django.db.models.functions import Now

from marketplace.accounts.models import Party, User


class Organisation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    party = models.OneToOneField(Party, on_delete=models.PROTECT, related_name="organisation")
    name = models.CharField(max_length=80)
    created_at = models.DateTimeField(db_default=Now())
    closed_at = models.DateTimeField(null=True)  # the row stays, since its wallet and its past runs do

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        MEMBER = "member"

    organisation = models.ForeignKey(Organisation, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    monthly_limit_micros = models.BigIntegerField(null=True)  # None: only the wallet limits them
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "user"], name="one_membership_per_user"),
            models.CheckConstraint(condition=models.Q(monthly_limit_micros__gte=0), name="limit_is_not_negative"),
        ]

    def __str__(self) -> str:
        return f"{self.role} of {self.organisation}"

    @property
    def is_owner(self) -> bool:
        return self.role == self.Role.OWNER


class Invitation(models.Model):
    """It has no secret link: whoever has confirmed the address finds it on their own page."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    organisation = models.ForeignKey(Organisation, on_delete=models.CASCADE, related_name="invitations")
    address = models.EmailField(db_index=True)  # in lower case
    role = models.CharField(max_length=10, choices=Membership.Role)
    monthly_limit_micros = models.BigIntegerField(null=True)
    sender = models.ForeignKey(User, on_delete=models.CASCADE, related_name="sent_invitations")
    is_declined = models.BooleanField(default=False)  # hidden from owners, who would learn that there is an account
    created_at = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField(db_index=True)  # accepting or withdrawing it brings this forward

    def __str__(self) -> str:
        return f"{self.address} to {self.organisation}"
