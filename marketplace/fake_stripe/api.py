"""The part of Stripe's API that the gateway uses, with its idempotency keys and the ways in which a call can fail."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl

from marketplace.fake_stripe import charges, connect
from marketplace.fake_stripe.books import Books, Invalid, Json, Rejection

KEY_LIFE_S = 24 * 60 * 60
MAX_KEY_LENGTH = 255
MAX_PAGE = 100

Handler = Callable[..., Json]
Reply = tuple[int, str]


class Fault(StrEnum):
    LOST_REQUEST = "lost_request"  # nothing is done, and nothing is answered
    LOST_REPLY = "lost_reply"  # it is done, and nothing is answered
    ERROR_BEFORE = "error_before"  # nothing is done, and the key replays a 500
    ERROR_AFTER = "error_after"  # it is done, and the key replays a 500
    RATE_LIMIT = "rate_limit"  # a 429, which leaves the key unused


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    params: Json
    key: str = ""


def _one(kind: str) -> Handler:
    return lambda books, params, object_id: books.get(kind, object_id)


def _many(kind: str, *filters: str) -> Handler:
    def page(books: Books, params: Json, transfer_id: str = "") -> Json:
        if not 1 <= (limit := int(params.get("limit", 10))) <= MAX_PAGE:
            raise Invalid(f"limit must be between 1 and {MAX_PAGE}.", "parameter_invalid_integer")
        wanted = {name.removesuffix("s"): params[name] for name in filters if name in params}
        if transfer_id:
            wanted["transfer"] = books.get("transfer", transfer_id)["id"]
        since = int(params.get("created", {}).get("gte", 0))
        found = books.find(kind, limit=limit + 1, after=params.get("starting_after", ""), since=since, **wanted)
        return {"object": "list", "data": found[:limit], "has_more": len(found) > limit}

    return page


def _balance(books: Books, params: Json) -> Json:
    available, pending = [{"amount": books.balance(), "currency": "usd"}], [{"amount": 0, "currency": "usd"}]
    return {"object": "balance", "available": available, "pending": pending, "livemode": False}


def _balance_settings(books: Books, params: Json) -> Json:
    return {"object": "balance_settings", "payments": {"payouts": {"schedule": {"interval": "manual"}}}}


ROUTES: dict[str, Handler] = {
    "POST /v1/checkout/sessions": charges.create_checkout,
    "GET /v1/checkout/sessions": _many("checkout.session", "payment_intent"),
    "GET /v1/checkout/sessions/ID": _one("checkout.session"),
    "POST /v1/checkout/sessions/ID/expire": lambda books, params, checkout_id: charges.expire(books, checkout_id),
    "GET /v1/payment_intents/ID": _one("payment_intent"),
    "POST /v1/refunds": charges.create_refund,
    "GET /v1/refunds": _many("refund", "payment_intent"),
    "GET /v1/refunds/ID": _one("refund"),
    "GET /v1/disputes": _many("dispute", "payment_intent"),
    "GET /v1/disputes/ID": _one("dispute"),
    "GET /v1/events": _many("event", "types"),
    "POST /v2/core/accounts": connect.create_account,
    "GET /v2/core/accounts/ID": connect.show_account,
    "POST /v2/core/account_links": connect.create_link,
    "POST /v1/accounts/ID/login_links": connect.create_login_link,
    "POST /v1/transfers": connect.create_transfer,
    "GET /v1/transfers": _many("transfer", "transfer_group", "destination"),
    "POST /v1/transfers/ID/reversals": connect.create_reversal,
    "GET /v1/transfers/ID/reversals": _many("transfer_reversal"),
    "GET /v1/balance": _balance,
    "GET /v1/balance_transactions": _many("balance_transaction"),
    "GET /v1/balance_settings": _balance_settings,
    "GET /v1/webhook_endpoints": _many("webhook_endpoint"),
}
_PATTERNS = {name: re.compile(name.replace("ID", "([^/]+)")) for name in ROUTES}


def route(request: Request) -> tuple[str, tuple[str, ...]]:
    for name, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(f"{request.method} {request.path}"):
            return name, found.groups()
    raise Invalid(f"The fake Stripe has no {request.method} {request.path}.", status=404)


def answer(books: Books, request: Request, fault: Fault | None = None) -> Reply | None:
    """None is a connection that closes without a word."""
    if fault == Fault.LOST_REQUEST:
        return None
    try:
        if fault == Fault.RATE_LIMIT:
            raise Invalid("Too many requests.", "rate_limit", status=429)
        with books.changing():
            reply = _once(books, request, fault) if request.key else _perform(books, request, fault)
    except Invalid as invalid:
        reply = refusal(invalid)
    return None if fault == Fault.LOST_REPLY else reply


def _once(books: Books, request: Request, fault: Fault | None) -> Reply:
    if len(request.key) > MAX_KEY_LENGTH:
        raise Invalid(f"An idempotency key has at most {MAX_KEY_LENGTH} characters.")
    asked = json.dumps([request.path, request.params], sort_keys=True)
    earlier = books.sql.execute("SELECT request, status, body FROM replies WHERE key = ?", [request.key]).fetchone()
    if earlier and earlier[0] != asked:
        raise Invalid("This idempotency key was first used with other parameters.", kind="idempotency_error")
    if earlier:
        return earlier[1], earlier[2]
    reply = _perform(books, request, fault)
    books.sql.execute("INSERT INTO replies VALUES (?, ?, ?, ?, ?)", [request.key, asked, *reply, books.now()])
    return reply


def _perform(books: Books, request: Request, fault: Fault | None) -> Reply:
    name, ids = route(request)
    broken = Rejection("An unknown error occurred.", status=500, kind="api_error")
    if fault == Fault.ERROR_BEFORE:
        return refusal(broken)
    try:
        with books.changing():
            reply = 200, to_json(ROUTES[name](books, request.params, *ids))
    except Invalid:
        raise
    except Rejection as rejection:
        reply = refusal(rejection)
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise Invalid(f"A parameter is missing or malformed: {error}.", "parameter_missing") from error
    return refusal(broken) if fault == Fault.ERROR_AFTER else reply


def forget_keys(books: Books, *, older_than_s: int = KEY_LIFE_S) -> None:
    books.sql.execute("DELETE FROM replies WHERE created <= ?", [books.now() - older_than_s])


def refusal(rejection: Rejection) -> Reply:
    return rejection.status, json.dumps(rejection.body)


def to_json(found: Json) -> str:
    """Without the fields that begin with an underscore, which are the fake's own."""

    def public(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: public(inner) for name, inner in value.items() if not name.startswith("_")}
        return [public(inner) for inner in value] if isinstance(value, list) else value

    return json.dumps(public(found))


def read_form(text: str) -> Json:
    """Stripe's nesting: `a[b][0]=c` is `{"a": {"b": ["c"]}}`."""
    root: Json = {}
    for name, value in parse_qsl(text, keep_blank_values=True, max_num_fields=200):
        *parents, last = name.replace("]", "").split("[", 10)
        inner = root
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[last] = value
    return {name: _with_lists(value) for name, value in root.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    inner = {name: _with_lists(part) for name, part in value.items()}
    return list(inner.values()) if "0" in inner else inner
