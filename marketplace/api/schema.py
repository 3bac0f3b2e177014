"""What the OpenAPI schema says of every route: its scope, its errors and its group."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from marketplace.api.authentication import scope_needed

_ERRORS = {
    "400": "The request is faulty. `field` names the place.",
    "401": "The token is missing, revoked or past its expiry.",
    "402": "The wallet, a monthly limit or the token's own limit is short, or the work is withheld.",
    "403": "The token lacks the scope, or the account may not do this.",
    "404": "There is no such thing, or it is not yours.",
    "409": "It cannot be done in the present state, or the idempotency key was used for something else.",
    "413": "The body is too large.",
    "415": "The body is not of a type that this route reads.",
    "429": "Too many requests. `Retry-After` says how long to wait.",
    "503": "The store has no usable model, or payments are off.",
}
_ONLY_WITH_A_BODY = {"413", "415"}


class FaultSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField(help_text="The cause and the remedy, for a person.")
    field = serializers.CharField(allow_null=True)


class ErrorSerializer(serializers.Serializer[Any]):
    error = FaultSerializer()


class Described(AutoSchema):
    def get_operation(self, *arguments: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*arguments):
            if scope := scope_needed(self.view, self.method):
                operation["description"] = f"{operation.get('description', '')}\n\nScope: `{scope}`.".lstrip()
            shape = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
            for status, meaning in _ERRORS.items():
                if "requestBody" in operation or status not in _ONLY_WITH_A_BODY:
                    operation["responses"][status] = {"description": meaning, "content": shape}
        return operation
