from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from marketplace.accounts.models import Profile, User
from marketplace.catalog.models import Listing, Version

STARS = range(1, 6)


class Rating(models.Model):
    """Its listing keeps a count and a total of these, so only `services` may add, change or delete one."""

    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, related_name="ratings", db_index=False)
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="ratings", db_index=False)
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="+")  # the one they last ran
    stars = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())
    edited_at = models.DateTimeField(null=True)
    reply = models.TextField(blank=True)  # the creator's
    replied_at = models.DateTimeField(null=True)
    # By an operator. The row then stays, without the words, so that they cannot be posted again.
    removed_at = models.DateTimeField(null=True)
    reply_removed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["listing", "-id"], name="ratings_by_listing"),
            models.Index(fields=["listing", "stars"], name="ratings_by_stars"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["author", "listing"], name="one_rating_each"),
            models.CheckConstraint(condition=Q(stars__range=(STARS[0], STARS[-1])), name="one_to_five_stars"),
        ]

    def __str__(self) -> str:
        return f"{self.stars} stars for {self.listing}"

    @property
    def author_profile(self) -> Profile | None:
        return None if self.author.suspended_at else getattr(self.author, "profile", None)

    @property
    def author_name(self) -> str:
        return self.author_profile.name if self.author_profile else "A buyer"

    @property
    def is_edited_since_reply(self) -> bool:
        return bool(self.edited_at and self.replied_at and self.edited_at > self.replied_at)
