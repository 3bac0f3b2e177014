import logging
from datetime import datetime

from django.db import transaction

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import secrets
from marketplace.accounts.models import User
from marketplace.refusals import Refusal, about
from marketplace.vault.models import SealedSecret
from marketplace.vault.queries import kept_by, opened

logger = logging.getLogger(__name__)


@transaction.atomic
def save(*, owner: User, host: str, header: str, value: str, now: datetime) -> tuple[SealedSecret, bool]:
    """Replaces the one for that host and header. Returns the row, and whether it is new."""
    with about("host"):
        host = secrets.read_host(host)
    with about("header"):
        header = secrets.read_header(header)
    with about("value"):
        value = secrets.read_value(value)
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)  # so that two saves cannot both take the last place
    if kept_by(owner).exclude(host=host, header=header).count() >= secrets.MAX_SECRETS:
        raise Refusal(f"You can keep {secrets.MAX_SECRETS} secrets. Delete one first.")
    try:
        sealed = secrets.seal(secrets.Secret(host, header, value), owner=str(owner.pk))
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        raise Refusal("Nothing was saved: the store's key is faulty. The operator must run `doctor`.") from error
    return SealedSecret.objects.update_or_create(
        owner=owner, host=host, header=header, defaults={"sealed": sealed, "saved_at": now}
    )


def delete(*, secret: SealedSecret) -> None:
    secret.delete()


def reseal_all() -> tuple[int, int]:
    """Encrypts each with the newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for row in SealedSecret.objects.iterator():
        if secret := opened(row):
            unchanged = SealedSecret.objects.filter(pk=row.pk, sealed=row.sealed)  # its owner may be replacing it
            resealed += unchanged.update(sealed=secrets.seal(secret, owner=str(row.owner_id)))
        else:
            unopened += 1
    return resealed, unopened
