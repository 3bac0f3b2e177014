"""The secrets behind authenticator apps and recovery codes, which allauth keeps under the vault's key."""

from allauth.mfa.models import Authenticator
from django.db import transaction

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import keyring
from marketplace.accounts.models import User

_SEALED_FIELD = {Authenticator.Type.TOTP: "secret", Authenticator.Type.RECOVERY_CODES: "seed"}


def is_on(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user).exists())


def remove(*, user: User) -> None:
    Authenticator.objects.filter(user=user).delete()


def seal(secret: str) -> str:
    try:
        return keyring.encrypt(secret)
    except OSError as error:
        raise Unavailable(f"The keys in {keyring.source()} cannot be used: {error}") from error


def unseal(sealed: str) -> str:
    try:
        secret = keyring.decrypt(sealed)
    except OSError as error:
        raise Unavailable(f"The keys in {keyring.source()} cannot be read: {error}") from error
    if secret is None:
        raise Unavailable(f"No key in {keyring.source()} opens it.")
    return secret


def reseal_all() -> tuple[int, int]:
    """Encrypts each with the newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for pk in Authenticator.objects.values_list("pk", flat=True):
        try:
            resealed += _reseal(pk)
        except Unavailable:
            unopened += 1
    return resealed, unopened


@transaction.atomic
def _reseal(pk: int) -> bool:
    row = Authenticator.objects.select_for_update().filter(pk=pk).first()  # a recovery code may be in use
    if row is None:
        return False
    field = _SEALED_FIELD[row.type]
    row.data[field] = seal(unseal(row.data[field]))
    row.save(update_fields=["data"])
    return True
