"""Who is in an organisation. Every change takes its lock, so two at once cannot leave it without an owner."""

from django.db import transaction
from django.utils import timezone

from agents_runtime.core.money import MAX_MICROS, format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import standing, typed
from marketplace.accounts.models import Party, User
from marketplace.organisations import queries
from marketplace.organisations.models import Membership, Organisation
from marketplace.refusals import Conflict, Forbidden, Refusal

MAX_NAME_CHARS = 80
MAX_PER_USER = 20
MAX_MEMBERS = 200


@transaction.atomic
def create(*, user: User, name: str) -> Organisation:
    standing.require_verified(user, to="start an organisation")
    name = typed.name(name, max_chars=MAX_NAME_CHARS)
    require_room_for_another(user)
    if queries.joined_by(user).filter(name__iexact=name).exists():
        raise Conflict(f"You are already in an organisation named {name}.", field="name")
    organisation = Organisation.objects.create(name=name, party=Party.objects.create(kind=Party.Kind.ORGANISATION))
    organisation.memberships.create(user=user, role=Membership.Role.OWNER)
    return organisation


@transaction.atomic
def set_terms(*, by: User, membership: Membership, role: str, monthly_limit_micros: int | None) -> None:
    """A lower limit applies to later launches. Runs under way keep their caps."""
    require_owner(by, membership.organisation)
    require_valid_terms(role, monthly_limit_micros)
    current = _afresh(membership)
    if role != Membership.Role.OWNER:
        _step_down(current)
    current.role, current.monthly_limit_micros = role, monthly_limit_micros
    current.save()


@transaction.atomic
def end_membership(*, by: User, membership: Membership) -> None:
    """Use `runs.shared_wallets.remove_member`, which also stops the runs that the organisation is paying for."""
    if by.pk == membership.user_id:
        lock(membership.organisation)
    else:
        require_owner(by, membership.organisation)
    current = _afresh(membership)
    _step_down(current)
    current.delete()


def lock(organisation: Organisation) -> None:
    Organisation.objects.select_for_update(no_key=True).get(pk=organisation.pk)


def require_owner(user: User, organisation: Organisation) -> None:
    """Takes the lock, so it stays true for the rest of the transaction."""
    lock(organisation)
    if not queries.owned_by(user).filter(pk=organisation.pk).exists():
        raise Forbidden("Only an owner of the organisation can do that.")


def require_room_for_another(user: User) -> None:
    accounts.lock(user)
    if user.memberships.count() >= MAX_PER_USER:
        raise Conflict(f"You can be in {MAX_PER_USER} organisations. Leave one first.")


def require_valid_terms(role: str, monthly_limit_micros: int | None) -> None:
    if role not in Membership.Role.values:
        raise Refusal("The role is owner or member.", field="role")
    if not 0 <= (monthly_limit_micros or 0) <= MAX_MICROS:
        raise Refusal(f"A monthly limit is between $0 and {format_usd(MAX_MICROS)}.", field="limit")


def _afresh(membership: Membership) -> Membership:
    if current := Membership.objects.filter(pk=membership.pk).first():
        return current
    raise Conflict("They are no longer a member.")


def _step_down(membership: Membership) -> None:
    """Their invitations go too, or one could bring them back as an owner."""
    if queries.is_only_owner(membership):
        raise Conflict("An organisation needs an owner. Make someone else one first, or close it.")
    queries.invitations_from(membership.organisation).filter(sender=membership.user).update(expires_at=timezone.now())
