"""API tokens. They are 256 random bits, so a plain hash is enough to keep a stolen table useless."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from marketplace.accounts import services, typed
from marketplace.accounts.models import ApiToken, User
from marketplace.refusals import Conflict

PREFIX = "ast_"
MAX_TOKENS = 20
MAX_NAME_CHARS = 60
USE_NOTED_EVERY = timedelta(minutes=1)  # so that a busy client does not write a row on every request


def held_by(user: User) -> QuerySet[ApiToken]:
    return user.tokens.order_by("-pk")


@transaction.atomic
def create(*, user: User, name: str) -> str:
    name = typed.name(name, max_chars=MAX_NAME_CHARS)
    services.lock(user)
    if user.tokens.filter(name=name).exists():
        raise Conflict(f"You have a token named {name}. Revoke it, or choose another name.", field="name")
    if user.tokens.count() >= MAX_TOKENS:
        raise Conflict(f"You can have {MAX_TOKENS} tokens. Revoke one first.")
    return issue(user=user, name=name)


def issue(*, user: User, name: str = "") -> str:
    """With no limit, for whoever runs the store."""
    token = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token), hint=token[: len(PREFIX) + 4])
    return token


def revoke(*, token: ApiToken) -> None:
    token.delete()


def bearer(authorization: str) -> User | None:
    """The user that an Authorization header speaks for."""
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() != "bearer":
        return None
    matching = ApiToken.objects.filter(user__is_active=True, digest=_digest(secret.strip()))
    if not (token := matching.select_related("user").first()):
        return None
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
