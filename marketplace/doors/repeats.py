"""Idempotency keys for the services whose forms carry a nonce, or that know a repeat only while it is under way."""

import hashlib
import json
import uuid
from collections.abc import Callable
from datetime import timedelta

from django.db.models.functions import Now

from marketplace.accounts.models import User
from marketplace.doors.models import UsedKey
from marketplace.refusals import Conflict, Refusal
from marketplace.runs.services import MAX_KEY_CHARS

KEPT_FOR = timedelta(days=30)


def once(*, user: User, key: str, request: object, act: Callable[[uuid.UUID], object]) -> str:
    """The id that `act` returned for the first request with this key. A refusal leaves the key free.

    A twin, or a retry after a crash, can reach `act` too. It is given the same nonce each time.
    """
    if not key:
        return str(act(uuid.uuid4()))
    if len(key) > MAX_KEY_CHARS or not key.isprintable():
        raise Refusal(f"An idempotency key is at most {MAX_KEY_CHARS} printable characters.")
    digest = hashlib.sha256(json.dumps(request, sort_keys=True, default=str).encode()).hexdigest()
    used, _ = UsedKey.objects.get_or_create(user=user, key=key, defaults={"digest": digest})
    if used.digest != digest:
        raise Conflict("This idempotency key was used for a different request. Use a new one.")
    if used.result:
        return used.result
    try:
        result = str(act(uuid.uuid5(uuid.NAMESPACE_OID, f"{user.pk}:{key}")))
    except Refusal:
        UsedKey.objects.filter(pk=used.pk, result="").delete()
        raise
    UsedKey.objects.update_or_create(user=user, key=key, defaults={"digest": digest, "result": result})
    return result


def forget_old() -> None:
    UsedKey.objects.filter(created_at__lt=Now() - KEPT_FOR).delete()
