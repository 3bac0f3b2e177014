"""How a service says no. Pages show the message by the field; the API adds the code and an HTTP status."""

from collections.abc import Iterator
from contextlib import contextmanager

from agents_runtime.core.errors import BadInput


class Refusal(BadInput):
    code = "invalid"
    http_status = 400

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class ShortWallet(Refusal):
    code = "short_wallet"
    http_status = 402

    def __init__(self, message: str, *, field: str | None = None, party_id: int | None = None) -> None:
        super().__init__(message, field=field)
        self.party_id = party_id  # whose wallet needs credit, if credit would help


class Withheld(Refusal):
    code = "withheld"
    http_status = 402


class Forbidden(Refusal):
    code = "forbidden"
    http_status = 403


class NotFound(Refusal):
    code = "not_found"
    http_status = 404


class Conflict(Refusal):
    code = "conflict"
    http_status = 409


class TooMany(Refusal):
    code = "too_many"
    http_status = 429

    def __init__(self, message: str, *, field: str | None = None, retry_after_s: int = 1) -> None:
        super().__init__(message, field=field)
        self.retry_after_s = retry_after_s


class NoModel(Refusal):
    code = "no_model"
    http_status = 503


class NoPayments(Refusal):
    code = "no_payments"
    http_status = 503


@contextmanager
def about(field: str | None) -> Iterator[None]:
    """Attributes the engine's complaints to one field of the request."""
    try:
        yield
    except Refusal:
        raise
    except BadInput as error:
        raise Refusal(str(error), field=field) from error
