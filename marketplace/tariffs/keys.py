"""A model's key, encrypted as the vault encrypts a buyer's secret."""

import logging

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import secrets
from marketplace.refusals import Refusal
from marketplace.tariffs.models import Tariff

_OWNER, _HEADER = "the store", "model key"

logger = logging.getLogger(__name__)


def seal(key: str, *, url: str) -> str:
    """No complaint quotes the key."""
    if not (key := key.strip()):
        return ""
    if not (key.isascii() and key.isprintable() and len(key) <= secrets.MAX_VALUE_CHARS):
        message = f"A key is one line of up to {secrets.MAX_VALUE_CHARS:,} ASCII characters. Copy it again."
        raise Refusal(message, field="key")
    try:
        return secrets.seal(secrets.Secret(url, _HEADER, key), owner=_OWNER)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        raise Refusal("Nothing was saved: the store's vault key is faulty. Run `doctor`.", field="key") from error


def opened(tariff: Tariff) -> str | None:
    """Empty for a model that needs no key, and None if the store can no longer decrypt it."""
    if not tariff.sealed_key:
        return ""
    try:
        secret = secrets.unseal(tariff.sealed_key, owner=_OWNER, host=tariff.url, header=_HEADER)
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        return None
    return secret.value if secret else None


def reseal_all() -> tuple[int, int]:
    """Encrypts each with the newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for tariff in Tariff.objects.exclude(sealed_key=""):
        if key := opened(tariff):
            unchanged = Tariff.objects.filter(pk=tariff.pk, sealed_key=tariff.sealed_key)
            resealed += unchanged.update(sealed_key=seal(key, url=tariff.url))
        else:
            unopened += 1
    return resealed, unopened
