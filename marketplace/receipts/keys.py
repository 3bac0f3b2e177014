"""The keys that sign receipts. Each is made when it is first needed, and sealed as the vault seals a secret."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from agents_runtime.core.errors import Unavailable
from agents_runtime.receipts import trust
from agents_runtime.receipts.signatures import SEED_BYTES, Signer
from agents_runtime.tools import keyring
from marketplace.catalog.models import Listing
from marketplace.receipts.models import Key
from marketplace.refusals import Refusal

logger = logging.getLogger(__name__)


class CannotSign(Refusal):
    code = "cannot_sign"
    http_status = 503

    def __init__(self) -> None:
        super().__init__("The store cannot open its signing keys. The operator must restore the vault's key.")


def of_the_store() -> QuerySet[Key]:
    """All that it has ever signed with, newest first."""
    return Key.objects.filter(listing=None).order_by("-pk")


def in_use(listing: Listing | None) -> Key:
    """A team's, or the store's. Raises CannotSign."""
    current = Key.objects.filter(listing=listing, retired_at=None)
    if key := current.first():
        return key
    signer = Signer(secrets.token_bytes(SEED_BYTES))
    with _vault():
        fresh = Key(listing=listing, did=signer.did, sealed=keyring.encrypt(signer.seed.hex()))
        Key.objects.bulk_create([fresh], ignore_conflicts=True)  # another process may be making one too
        if (key := current.get()).did == signer.did and listing is None:
            trust.remember(key.did)
    return key


def signer_for(listing: Listing | None) -> Signer:
    """A key that cannot be opened is never replaced unasked: buyers have pinned it, and the fault may be brief."""
    if not (signer := _opened(key := in_use(listing))):
        logger.error("No key of the vault opens %s. Restore that key, or run `manage.py rotate_signing_key`.", key)
        raise CannotSign
    return signer


@transaction.atomic
def rotate(*, now: datetime) -> tuple[Key, int]:
    """Replaces the store's key, and any team's that can no longer be opened. Returns it, and how many those were."""
    current = Key.objects.filter(retired_at=None)
    lost = [key.pk for key in current.exclude(listing=None).iterator() if not _opened(key)]
    (current.filter(listing=None) | current.filter(pk__in=lost)).update(retired_at=now, sealed="")
    return in_use(None), len(lost)


def reseal_all() -> tuple[int, int]:
    """Encrypts each with the vault's newest key. Returns how many were, and how many no key opens."""
    resealed = unopened = 0
    for key in Key.objects.filter(retired_at=None).iterator():
        if signer := _opened(key):
            unchanged = Key.objects.filter(pk=key.pk, sealed=key.sealed)
            resealed += unchanged.update(sealed=keyring.encrypt(signer.seed.hex()))
        else:
            unopened += 1
    return resealed, unopened


def _opened(key: Key) -> Signer | None:
    with _vault():
        seed = keyring.decrypt(key.sealed)
    return Signer(bytes.fromhex(seed)) if seed else None


@contextmanager
def _vault() -> Iterator[None]:
    try:
        yield
    except (Unavailable, OSError) as error:
        logger.error("The vault's keys cannot be used: %s", error)
        raise CannotSign from error
