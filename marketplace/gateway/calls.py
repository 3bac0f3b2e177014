"""One request, or one list of them, with the SDK's errors turned into ours."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar, cast

from marketplace.gateway import connection
from marketplace.gateway.errors import Off, Unknown
from marketplace.gateway.objects import Json

if TYPE_CHECKING:
    from stripe import StripeClient, StripeObject

PAGE_SIZE = 100
MAX_PAGES = 10_000

T = TypeVar("T")


def call(request: "Callable[[StripeClient], StripeObject]", read: Callable[[Json], T]) -> T:
    current = connection.current()
    if current.mode == connection.Mode.OFF:
        raise Off(f"Payments are off. {current.why_off}")
    from marketplace.gateway import sdk

    try:
        reply = request(sdk.client(current)).last_response
        assert reply is not None
        return read(cast(Json, reply.data))
    except sdk.StripeError as error:
        raise sdk.translate(error) from error
    except (LookupError, TypeError) as error:
        raise Unknown(f"Stripe's reply could not be read ({error!r}).") from error


def every(
    request: "Callable[[StripeClient, Any], StripeObject]",
    read: Callable[[Json], T],
    *,
    since: datetime | None = None,
    **filters: object,
) -> list[T]:
    params: dict[str, object] = {"limit": PAGE_SIZE, **{name: value for name, value in filters.items() if value}}
    if since:
        params["created"] = {"gte": int(since.timestamp())}
    found: list[T] = []

    def take(page: Json) -> bool:
        found.extend(read(item) for item in page["data"])
        if page["has_more"]:
            params["starting_after"] = page["data"][-1]["id"]
        return bool(page["has_more"])

    for _ in range(MAX_PAGES):
        if not call(lambda stripe: request(stripe, params), take):
            return found[::-1]
    raise Unknown(f"Stripe lists more than {MAX_PAGES * PAGE_SIZE:,} of these, which is the most that are read.")
