import logging

from django.db.models import QuerySet

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools.secrets import Secret, unseal
from marketplace.accounts.models import User
from marketplace.vault.models import SealedSecret

logger = logging.getLogger(__name__)


def kept_by(owner: User) -> QuerySet[SealedSecret]:
    return SealedSecret.objects.filter(owner=owner).order_by("-saved_at", "-pk")


def secrets_of(owner: User) -> list[Secret]:
    return [secret for row in kept_by(owner) if (secret := opened(row))]


def opened(row: SealedSecret) -> Secret | None:
    """None if the store has lost its key. Its owner's page then asks for the secret again."""
    try:
        secret = unseal(row.sealed, owner=str(row.owner_id), host=row.host, header=row.header)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        return None
    if not secret:
        logger.error("No key of the vault opens secret %s.", row.pk)
    return secret
