from django.db.models import QuerySet

from marketplace.accounts.models import User
from marketplace.organisations.models import Membership, Organisation


def joined_by(user: User) -> QuerySet[Organisation]:
    """Every door starts here, so someone else's organisation is the same as none."""
    return Organisation.objects.filter(memberships__user=user).order_by("name", "pk")


def owned_by(user: User) -> QuerySet[Organisation]:
    owning = Organisation.objects.filter(memberships__user=user, memberships__role=Membership.Role.OWNER)
    return owning.order_by("name", "pk")
