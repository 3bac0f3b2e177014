"""Every error is {"error": {"code", "message", "field"}}."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions
from rest_framework.response import Response

from agents_runtime.core.text import printable, well_formed
from marketplace.refusals import NotFound, Refusal, TooMany

OUR_FAULT = "The store itself failed. Try again; with the same idempotency key, nothing can happen twice."


def body(code: str, message: str, field: str | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "field": field}}


def _in_words(messages: Any) -> str:
    if isinstance(messages, dict):
        return printable(" ".join(f"{key!s:.80}: {_in_words(inner)}" for key, inner in list(messages.items())[:20]))
    return " ".join(map(_in_words, messages[:20])) if isinstance(messages, list) else printable(f"{messages!s:.500}")


def as_refusal(error: Exception) -> Refusal | None:
    """None for a fault of the store's own."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ObjectDoesNotExist | Http404):
        return NotFound("There is no such team, run or other thing as the request names, or it is not yours.")
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        field, messages = next(iter(error.detail.items()))
        if field == "non_field_errors":
            return Refusal("The body must be a JSON object.")
        return Refusal(f"{field}: {_in_words(messages)}", field=str(field))
    if isinstance(error, exceptions.APIException):
        refusal = Refusal(str(error.detail))
        refusal.code, refusal.http_status = error.default_code, error.status_code
        return refusal
    return None


def parts(refusal: Refusal) -> tuple[dict[str, Any], int, dict[str, str]]:
    """The body, the status and the headers."""
    headers = {"WWW-Authenticate": "Bearer"} if refusal.http_status == 401 else {}
    if isinstance(refusal, TooMany):
        headers["Retry-After"] = str(refusal.retry_after_s)
    return body(refusal.code, well_formed(str(refusal)), refusal.field), refusal.http_status, headers


def answer(refusal: Refusal) -> JsonResponse:
    """For a view that is not the framework's."""
    content, status, headers = parts(refusal)
    return JsonResponse(content, status=status, headers=headers)


def respond(error: Exception, context: object) -> Response | None:
    if (refusal := as_refusal(error)) is None:
        return None
    content, status, headers = parts(refusal)
    return Response(content, status, headers=headers)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_for_a_program(request.path):
        return defaults.bad_request(request, exception)
    return answer(Refusal("The request cannot be read: its host, its size or its number of fields is not allowed."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not is_for_a_program(request.path):
        return defaults.page_not_found(request, exception)
    return answer(NotFound("There is no such route. See /api/v1/schema."))


def server_error(request: HttpRequest) -> HttpResponse:
    if not is_for_a_program(request.path):
        return defaults.server_error(request)
    return JsonResponse(body("server_error", OUR_FAULT), status=500)


def is_for_a_program(path: str) -> bool:
    return path.startswith(("/api/", "/hooks/", "/mcp", "/a2a"))
