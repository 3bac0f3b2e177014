"""API tokens. They are 256 random bits, so a plain hash is enough to keep a stolen table useless."""

import hashlib
import secrets

from marketplace.accounts.models import ApiToken, User

PREFIX = "ast_"


def issue(*, user: User) -> str:
    token = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, digest=_digest(token), hint=token[: len(PREFIX) + 4])
    return token


def bearer(authorization: str) -> User | None:
    """The user that an Authorization header speaks for."""
    scheme, _, token = authorization.strip().partition(" ")
    if scheme.lower() != "bearer":
        return None
    return User.objects.filter(is_active=True, tokens__digest=_digest(token.strip())).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
