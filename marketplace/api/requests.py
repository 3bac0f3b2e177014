"""What the views read from a request."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from agents_runtime.engine.terms import Terms
from marketplace.accounts.models import ApiToken, User
from marketplace.api.serializers import Shape
from marketplace.doors import repeats
from marketplace.organisations.queries import joined_by
from marketplace.runs import queries, uploads
from marketplace.runs.models import Run

IDEMPOTENCY_KEY = OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)


def user_of(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user


def token_of(request: Request) -> ApiToken:
    assert isinstance(request.auth, ApiToken)
    return request.auth


def reader_of(request: Request) -> User | None:
    return request.user if isinstance(request.user, User) else None


def run_of(request: Request, run_id: UUID) -> Run:
    return queries.runs_of(user_of(request)).get(pk=run_id)


def key_of(request: Request) -> str:
    return request.headers.get("Idempotency-Key", "")


def once(request: Request, act: Callable[[UUID], object]) -> str:
    """Honours the request's idempotency key. `act` is given a nonce, and returns the id of what it has made."""
    return repeats.once(user=user_of(request), key=key_of(request), request=[request.path, request.data], act=act)


def valid(shape: type[Shape], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def with_terms(given: dict[str, Any], user: User) -> dict[str, Any]:
    """Gathers the fields that are terms into one argument."""
    terms = {name: value for name, value in given.items() if name in Terms.model_fields}
    inputs, files = dict(terms.get("inputs", {})), {}
    for name, value in inputs.items():
        if isinstance(value, UUID):
            inputs[name], file = uploads.as_input(user=user, upload_id=value, name=name)
            files[inputs[name]] = file
    terms |= {"inputs": inputs, "files": files}
    return {**{name: value for name, value in given.items() if name not in terms}, "terms": Terms(**terms)}


def with_organisation(given: dict[str, Any], user: User) -> dict[str, Any]:
    """Puts the user's organisation in the place of its id."""
    chosen = given.get("organisation")
    return given | {"organisation": chosen and joined_by(user).get(pk=chosen)}
