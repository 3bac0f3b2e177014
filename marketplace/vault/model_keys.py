"""A buyer's own key to a model provider. It is sealed with its owner and its address, so it opens for no other."""

import logging
import re
from datetime import datetime

from django.db.models import QuerySet

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import secrets
from agents_runtime.tools.scrubbing import MIN_SECRET_CHARS
from marketplace.accounts.models import User
from marketplace.refusals import Refusal
from marketplace.vault.models import ModelKey

_HEADER = "model key"  # no header has a space in its name, so this cannot pass for a tool's secret
# With no quote or backslash, a key reads the same inside JSON, and can be taken out of a provider's error.
_KEY = re.compile(rf"[\w.:~+/=-]{{{MIN_SECRET_CHARS},{secrets.MAX_VALUE_CHARS}}}", re.ASCII)

logger = logging.getLogger(__name__)


def kept_by(owner: User) -> QuerySet[ModelKey]:
    return ModelKey.objects.filter(owner=owner).order_by("-saved_at", "-pk")


def save(*, owner: User, url: str, key: str, now: datetime) -> ModelKey:
    """Replaces the one for that address, which the caller has checked is listed. No complaint quotes the key."""
    if not _KEY.fullmatch(key := key.strip()):
        length = f"{MIN_SECRET_CHARS} to {secrets.MAX_VALUE_CHARS:,}"
        raise Refusal(f"Paste the key alone: {length} characters, with no spaces or quotes.", field="value")
    try:
        sealed = _sealed(owner.pk, url, key)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        raise Refusal("Nothing was saved: the store's key is faulty. The operator must run `doctor`.") from error
    return ModelKey.objects.update_or_create(owner=owner, url=url, defaults={"sealed": sealed, "saved_at": now})[0]


def delete(*, key: ModelKey) -> None:
    key.delete()


def opened(row: ModelKey) -> str | None:
    """None if the store can no longer decrypt it."""
    try:
        secret = secrets.unseal(row.sealed, owner=str(row.owner_id), host=row.url, header=_HEADER)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        return None
    return secret.value if secret else None


def reseal_all() -> tuple[int, int]:
    """Encrypts each with the newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for row in ModelKey.objects.iterator():
        if key := opened(row):
            unchanged = ModelKey.objects.filter(pk=row.pk, sealed=row.sealed)
            resealed += unchanged.update(sealed=_sealed(row.owner_id, row.url, key))
        else:
            unopened += 1
    return resealed, unopened


def _sealed(owner_id: int, url: str, key: str) -> str:
    return secrets.seal(secrets.Secret(url, _HEADER, key), owner=str(owner_id))
