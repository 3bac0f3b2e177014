"""What follows when someone proves that they read the mail at an address.

A new address waits in a signed link, and not in allauth's table. There it would keep its real owner from signing up,
and a mistyped one would be sent links that reset the account's password.
"""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import signing
from django.db import IntegrityError, transaction

from marketplace.accounts import second_factor, services, standing, typed
from marketplace.accounts.models import User
from marketplace.refusals import Conflict, Refusal


def key_to_change(*, user: User, to: str) -> str:
    """It is the same whether or not the address has an account."""
    if (address := typed.address(to)) == user.email.lower():
        raise Refusal("That is your address already.", field="email")
    return _signer(user).sign_object(address)


def address_in(*, user: User, key: str) -> str:
    try:
        lifetime = timedelta(days=settings.ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS)
        return str(_signer(user).unsign_object(key, max_age=lifetime))
    except signing.BadSignature as error:
        raise Refusal("This link has been used, has expired, or is for another account.") from error


@transaction.atomic
def change(*, user: User, key: str) -> None:
    services.lock(user)
    address = address_in(user=user, key=key)
    try:
        with transaction.atomic():
            User.objects.filter(pk=user.pk).update(email=address)
            _keep_as_verified(user, address)
    except IntegrityError as error:
        raise Conflict(f"Another account has {address}. Sign in to that one, or reset its password.") from error
    user.email = address


@transaction.atomic
def reset_password(*, user: User, password: str) -> None:
    """For whoever followed a link sent to the user's address. A new password ends every session by itself."""
    services.lock(user)
    if not standing.is_verified(user):
        if user.has_usable_password():  # so someone signed up with the address, who need not be its owner
            user.tokens.all().delete()
            second_factor.remove(user=user)
        _keep_as_verified(user, user.email.lower())
    user.set_password(password)
    user.save(update_fields=["password"])


def _keep_as_verified(user: User, address: str) -> None:
    EmailAddress.objects.filter(user=user).delete()
    EmailAddress.objects.create(user=user, email=address, primary=True, verified=True)


def _signer(user: User) -> signing.TimestampSigner:
    """A change of address or of password voids the links that are out."""
    return signing.TimestampSigner(salt=f"address:{user.pk}:{user.email}:{user.get_session_auth_hash()}")
