"""Inviting an address. Nothing here looks for an account with it, so an owner cannot learn whether there is one."""

from datetime import timedelta

from django.core.mail import EmailMessage
from django.db import transaction
from django.utils import timezone

from marketplace.accounts import mail, standing, typed
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.organisations import queries, services
from marketplace.organisations.models import Invitation, Organisation
from marketplace.refusals import Conflict

LIFETIME = timedelta(days=7)
MAX_OPEN = 50  # from one organisation
MAX_A_DAY = 30  # from one person
_DAY = timedelta(days=1)


@transaction.atomic
def invite(
    *, by: User, organisation: Organisation, address: str, role: str, monthly_limit_micros: int | None = None
) -> Invitation:
    accounts.lock(by)
    services.require_owner(by, organisation)
    standing.require_verified(by, to="invite people")
    address, now = typed.address(address), timezone.now()
    services.require_valid_terms(role, monthly_limit_micros)
    waiting = queries.invitations_from(organisation)
    if organisation.memberships.filter(user__email__iexact=address).exists():
        raise Conflict(f"{address} is already a member.", field="email")
    if waiting.filter(address=address).exists():
        raise Conflict(f"{address} is already invited. Withdraw that invitation to send another.", field="email")
    if waiting.count() >= MAX_OPEN:
        raise Conflict(f"{MAX_OPEN} invitations are waiting. Withdraw one first.")
    if by.sent_invitations.filter(created_at__gt=now - _DAY).count() >= MAX_A_DAY:
        raise Conflict(f"You can send {MAX_A_DAY} invitations in a day. Try again tomorrow.")
    _require_room(organisation)
    return organisation.invitations.create(
        address=address, role=role, monthly_limit_micros=monthly_limit_micros, sender=by, expires_at=now + LIFETIME
    )


def announce(*, invitation: Invitation, link: str) -> bool:
    """The address may be a stranger's, so the message holds no word that a user wrote. Returns whether it was sent."""
    body = (
        f"You are invited to join an organisation on AgentStore. See which, and accept or decline, here:\n\n{link}\n\n"
        f"Sign in or sign up with this address, and confirm it. The invitation lasts {LIFETIME.days} days.\n"
    )
    return mail.send(EmailMessage("You are invited to an organisation", body, to=[invitation.address]))


@transaction.atomic
def accept(*, user: User, invitation: Invitation) -> None:
    standing.require_verified(user, to="join an organisation")
    services.require_room_for_another(user)
    services.lock(invitation.organisation)
    if not queries.invitations_to(user).filter(pk=invitation.pk).update(expires_at=timezone.now()):
        raise Conflict("This invitation is no longer open. Ask an owner for another.")
    _require_room(invitation.organisation)
    terms = {"role": invitation.role, "monthly_limit_micros": invitation.monthly_limit_micros}
    invitation.organisation.memberships.get_or_create(user=user, defaults=terms)


def decline(*, user: User, invitation: Invitation) -> None:
    queries.invitations_to(user).filter(pk=invitation.pk).update(is_declined=True)


@transaction.atomic
def withdraw(*, by: User, invitation: Invitation) -> None:
    services.require_owner(by, invitation.organisation)
    queries.invitations_from(invitation.organisation).filter(pk=invitation.pk).update(expires_at=timezone.now())


def forget_ended() -> None:
    """Each is kept for a day after it ends, so that withdrawing one does not free its place in the daily count."""
    Invitation.objects.filter(expires_at__lt=timezone.now() - _DAY).delete()


def _require_room(organisation: Organisation) -> None:
    if organisation.memberships.count() >= services.MAX_MEMBERS:
        raise Conflict(f"The organisation has {services.MAX_MEMBERS} members, which is the most.")
