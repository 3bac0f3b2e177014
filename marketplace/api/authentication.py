"""Who is asking, whether their token allows it, and how often they have asked."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from marketplace.accounts import tokens
from marketplace.accounts.models import ApiToken, Scope, User
from marketplace.doors import rates


def scope_needed(view: Any, method: str) -> Scope | None:
    """A view that changes anything names its `scope`, so one that does not is open to nobody."""
    return getattr(view, "reading_scope", Scope.READ) if method in SAFE_METHODS else view.scope


def admit(authorization: str) -> ApiToken:
    """Every door that takes a token starts here."""
    token = tokens.presented(authorization)
    rates.count_request_of(token.user)
    return token


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        if not (authorization := request.headers.get("Authorization")):
            rates.count_request_from(request.META.get("REMOTE_ADDR", ""))
            return None
        token, view, method = admit(authorization), (request.parser_context or {})["view"], request.method or ""
        if hasattr(view, method.lower()) and (scope := scope_needed(view, method)):
            tokens.require_scope(token, scope)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _InTheSchema(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
