from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.ratings.models import Rating


class Action(models.Model):
    """One line of the audit log. A trigger refuses any change, so people appear in it only by their ids."""

    class Kind(models.TextChoices):
        APPROVE = "approve", "Approved"
        REJECT = "reject", "Rejected"
        TAKE_DOWN = "take_down", "Took down"
        RESTORE = "restore", "Restored"
        SUSPEND = "suspend", "Suspended"
        REINSTATE = "reinstate", "Reinstated"
        DISMISS = "dismiss", "Dismissed"
        REMOVE = "remove", "Removed"
        GRANT_ROLE = "grant_role", "Gave the operator's role"
        REVOKE_ROLE = "revoke_role", "Took back the operator's role"
        ADD = "add", "Added"
        SET_PRICE = "set_price", "Set the price"
        SET_KEY = "set_key", "Replaced the key"
        CHOOSE_MODEL = "choose_model", "Chose the model"
        UPHOLD = "uphold", "Upheld"
        SET_TERMS = "set_terms", "Set the terms"
        WRITE_OFF = "write_off", "Wrote off the debt"
        RECHECK = "recheck", "Asked Stripe again"

    at = models.DateTimeField(db_default=Now())
    operator = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="+")  # None: the command line
    kind = models.CharField(max_length=20, choices=Kind)
    subject = models.TextField(db_index=True)  # such as "user 12" or "team poet-1a2b3c4d"
    reason = models.TextField(blank=True)
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.subject}"

    @property
    def who(self) -> str:
        return f"user {self.operator_id}" if self.operator_id else "the command line"

    @property
    def changes(self) -> list[tuple[str, object, object]]:
        return [(key, self.before.get(key), self.after.get(key)) for key in self.before | self.after]


class Report(models.Model):
    """Of a listing, or with `rating` of one of its reviews."""

    class Cause(models.TextChoices):
        HARMFUL = "harmful", "It is harmful or abusive"
        MISLEADING = "misleading", "It is misleading, or spam"
        STOLEN = "stolen", "It is somebody else's work"
        PRIVATE = "private", "It exposes a secret or personal data"
        OTHER = "other", "Something else"

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        UPHELD = "upheld"

    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, related_name="reports")
    rating = models.ForeignKey(Rating, on_delete=models.CASCADE, null=True, related_name="reports")
    reporter = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="reports")  # None: a visitor
    sender = models.CharField(max_length=64)  # a keyed hash of the account or network, which the limits count by
    cause = models.CharField(max_length=20, choices=Cause)
    text = models.TextField(blank=True)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(fields=["created_at"], condition=Q(state="open"), name="open_reports"),
            models.Index(fields=["sender", "created_at"], name="reports_by_sender"),
        ]

    def __str__(self) -> str:
        return f"report {self.pk}"


class Letter(models.Model):
    """An e-mail about a decision. It is saved with the decision, and deleted once the mail server has taken it."""

    to = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    subject = models.TextField()
    body = models.TextField()
    created_at = models.DateTimeField(db_default=Now())
    due_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return self.subject
