"""What an account must be before it can spend, or put anything before other people."""

from allauth.account.models import EmailAddress

from marketplace.accounts.models import User
from marketplace.refusals import Forbidden


def is_verified(user: User) -> bool:
    return bool(EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True).exists())


def require_unsuspended(user: User) -> None:
    if not user.is_active:  # a request that had waited for the user's lock
        raise Forbidden("This account has been deleted.")
    if user.suspended_at:
        raise Forbidden(f"Your account is suspended. The reason given: {user.suspended_for}")


def require_verified(user: User, *, to: str) -> None:
    """`to` ends the sentence "Confirm your e-mail address to …"."""
    require_unsuspended(user)
    if not is_verified(user):
        raise Forbidden(f"Confirm your e-mail address to {to}. Your account page can send the link again.")
