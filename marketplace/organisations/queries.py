from django.db.models import QuerySet
from django.utils import timezone

from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.organisations.models import Invitation, Membership, Organisation


def joined_by(user: User) -> QuerySet[Organisation]:
    """Every door starts here, so someone else's organisation is the same as none."""
    return Organisation.objects.filter(memberships__user=user).order_by("name", "pk")


def owned_by(user: User) -> QuerySet[Organisation]:
    owning = Organisation.objects.filter(memberships__user=user, memberships__role=Membership.Role.OWNER)
    return owning.order_by("name", "pk")


def memberships_of(user: User) -> QuerySet[Membership]:
    return user.memberships.select_related("organisation").order_by("organisation__name", "pk")


def members_of(organisation: Organisation) -> QuerySet[Membership]:
    """Owners first."""
    return organisation.memberships.select_related("user__profile").order_by("-role", "pk")


def is_only_owner(membership: Membership) -> bool:
    owners = Membership.objects.filter(organisation=membership.organisation_id, role=Membership.Role.OWNER)
    return membership.is_owner and not owners.exclude(pk=membership.pk).exists()


def invitations_from(organisation: Organisation) -> QuerySet[Invitation]:
    return _open().filter(organisation=organisation)


def invitations_to(user: User) -> QuerySet[Invitation]:
    """None until they have confirmed the address, since anyone can sign up with any."""
    if not standing.is_verified(user):
        return Invitation.objects.none()
    return _open().filter(address=user.email.lower(), is_declined=False).select_related("organisation")


def _open() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).order_by("-created_at", "address")
