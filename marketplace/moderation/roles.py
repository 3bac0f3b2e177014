"""Who is an operator. Only the command line gives the role, or takes it back."""

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from marketplace.accounts import second_factor, standing
from marketplace.accounts import services as accounts
from marketplace.accounts.models import User
from marketplace.moderation import log
from marketplace.moderation.models import Action
from marketplace.refusals import Conflict, Forbidden

_RECLAIMED = (
    "Nobody had confirmed this address, so the account may have been a stranger's. Its password, sessions, tokens and "
    "second factor are gone."
)
_NO_PASSWORD = "To sign in, set a password with “Forgot your password?” on the sign-in page."


def operators() -> QuerySet[User]:
    return User.objects.filter(is_operator=True, is_active=True, suspended_at=None)


def is_operator(user: User) -> bool:
    return operators().filter(pk=user.pk).exists()


def authorise(operator: User, reason: str, *, needs_reason: bool = False) -> str:
    """Every action starts here. Returns the reason as it is kept."""
    if not is_operator(operator):
        raise Forbidden("Only an operator can do that.")
    return log.read_reason(reason, is_needed=needs_reason)


@transaction.atomic
def admit(*, user: User, as_operator: bool | None) -> list[str]:
    """What `agentstore user` does to an account's standing. Returns what to tell the person who ran it."""
    accounts.lock(user)
    told = []
    # An account that has never had a password was made by the command line, whose word is enough.
    if not standing.is_verified(user) and (as_operator or not user.has_usable_password()):
        if user.has_usable_password() and not settings.LOCAL_MODE:
            _reclaim(user)
            told.append(_RECLAIMED)
        EmailAddress.objects.update_or_create(user=user, email=user.email, defaults={"verified": True})
    if as_operator is None:
        return told
    _set_role(user, as_operator)
    told.append("They are an operator. The console is at /operator." if as_operator else "They are not an operator.")
    return [*told, _NO_PASSWORD] if as_operator and not user.has_usable_password() else told


def _set_role(user: User, is_given: bool) -> None:
    if is_given and (user.suspended_at or not user.is_active):
        raise Conflict("That account is suspended or closed. Give the role to another, which can reinstate it.")
    if user.is_operator != is_given:
        user.is_operator = is_given
        user.save(update_fields=["is_operator"])
        kind = Action.Kind.GRANT_ROLE if is_given else Action.Kind.REVOKE_ROLE
        log.record(None, kind, log.name_of(user), "", before={"operator": not is_given}, after={"operator": is_given})


def _reclaim(user: User) -> None:
    """Leaves the mailbox as the only way in. Sessions end with the password."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    second_factor.remove(user=user)
    EmailAddress.objects.filter(user=user).exclude(email__iexact=user.email).delete()  # a change that is under way
