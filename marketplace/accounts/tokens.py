"""API tokens. They are 256 random bits, so a plain hash is enough to keep a stolen table useless."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents_runtime.core.money import MAX_MICROS, format_usd
from marketplace.accounts import services, typed
from marketplace.accounts.models import ApiToken, Scope, User
from marketplace.refusals import Conflict, Forbidden, Refusal

PREFIX = "ast_"
MAX_TOKENS = 20
MAX_NAME_CHARS = 60
MAX_DAYS = 3650
USE_NOTED_EVERY = timedelta(minutes=1)  # so that a busy client does not write a row on every request


class BadToken(Refusal):
    code = "authentication_failed"
    http_status = 401


class OutsideScope(Forbidden):
    code = "outside_scope"


def held_by(user: User) -> QuerySet[ApiToken]:
    return user.tokens.order_by("-pk")


@transaction.atomic
def create(
    *,
    user: User,
    name: str,
    scopes: Collection[str] | None = None,
    days: int | None = None,
    limit_micros: int | None = None,
) -> str:
    name = typed.name(name, max_chars=MAX_NAME_CHARS)
    services.lock(user)
    if user.tokens.filter(name=name).exists():
        raise Conflict(f"You have a token named {name}. Revoke it, or choose another name.", field="name")
    if user.tokens.count() >= MAX_TOKENS:
        raise Conflict(f"You can have {MAX_TOKENS} tokens. Revoke one first.")
    return issue(user=user, name=name, scopes=scopes, days=days, limit_micros=limit_micros)


def issue(
    *,
    user: User,
    name: str = "",
    scopes: Collection[str] | None = None,
    days: int | None = None,
    limit_micros: int | None = None,
) -> str:
    """However many they have, for whoever runs the store. By default it has every scope that its limit allows."""
    if scopes is None and limit_micros is not None:
        scopes = [scope for scope in Scope if scope != Scope.MANAGE]
    _require_sound(scopes, days, limit_micros)
    token = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(
        user=user,
        name=name,
        digest=_digest(token),
        hint=token[: len(PREFIX) + 4],
        scopes=[scope for scope in Scope.values if scope in scopes] if scopes else None,
        expires_at=timezone.now() + timedelta(days=days) if days else None,
        limit_micros=limit_micros,
    )
    return token


@transaction.atomic
def revoke(*, token: ApiToken) -> None:
    services.lock(token.user)  # a request that is counting against its limit finishes first
    token.delete()


def presented(authorization: str) -> ApiToken:
    """The token in an Authorization header. Raises BadToken."""
    scheme, _, secret = authorization.strip().partition(" ")
    matching = ApiToken.objects.filter(user__is_active=True, digest=_digest(secret.strip())).select_related("user")
    if scheme.lower() != "bearer" or not (token := matching.first()):
        raise BadToken("That token is not valid. Send `Authorization: Bearer TOKEN`.")
    if token.has_expired:
        raise BadToken(f"That token expired on {token.expires_at:%d %b %Y}. Make another on your account's page.")
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def is_still_good(token: ApiToken) -> bool:
    return not token.has_expired and ApiToken.objects.filter(pk=token.pk, user__is_active=True).exists()


def require_scope(token: ApiToken, scope: Scope) -> None:
    if scope not in token.allowed:
        raise OutsideScope(f"This needs a token with the scope `{scope}`. This one has: {', '.join(token.allowed)}.")


def _require_sound(scopes: Collection[str] | None, days: int | None, limit_micros: int | None) -> None:
    if scopes is not None and not (scopes and set(scopes) <= set(Scope.values)):
        raise Refusal(f"Choose one or more of these scopes: {', '.join(Scope.values)}.", field="scopes")
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise Refusal(f"A token lasts from 1 to {MAX_DAYS:,} days, or for ever.", field="days")
    if limit_micros is not None and not 0 <= limit_micros <= MAX_MICROS:
        raise Refusal(f"A limit is between $0 and {format_usd(MAX_MICROS)}.", field="limit_micros")
    if limit_micros is not None and scopes and Scope.MANAGE in scopes:
        message = "A token with a spending limit cannot have `manage`: it could set up a trigger that spends past it."
        raise Refusal(message, field="scopes")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
