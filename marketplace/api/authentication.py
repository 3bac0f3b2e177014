from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from marketplace.accounts import tokens
from marketplace.accounts.models import User


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if not (authorization := request.headers.get("Authorization")):
            return None
        if not (user := tokens.bearer(authorization)):
            raise AuthenticationFailed("That token is not valid. Send `Authorization: Bearer TOKEN`.")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class _InTheSchema(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerToken
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
