"""Every error is {"error": {"code", "message", "field"}}."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response

from agents_runtime.core.text import printable
from marketplace.refusals import Refusal


def body(code: str, message: str, field: str | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "field": field}}


def _in_words(messages: Any) -> str:
    if isinstance(messages, dict):
        return printable(" ".join(f"{key[:80]}: {_in_words(inner)}" for key, inner in list(messages.items())[:20]))
    return " ".join(map(str, messages))


def respond(error: Exception, context: object) -> Response | None:
    if isinstance(error, Refusal):
        return Response(body(error.code, str(error), error.field), error.http_status)
    if isinstance(error, ObjectDoesNotExist | Http404):
        return Response(
            body(
                "not_found",
                "There is no such team, run, race, bounty, rule, upload, question, invitation, top-up, "
                "score or leaderboard, or it is not yours.",
            ),
            404,
        )
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        field, messages = next(iter(error.detail.items()))
        if field == "non_field_errors":
            return Response(body("invalid", "The body must be a JSON object."), 400)
        return Response(body("invalid", f"{field}: {_in_words(messages)}", str(field)), 400)
    if isinstance(error, exceptions.APIException):
        challenge = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else None
        return Response(body(error.default_code, str(error.detail)), error.status_code, headers=challenge)
    return None
