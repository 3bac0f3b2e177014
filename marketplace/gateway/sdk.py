"""Stripe's SDK, set up to tell Stripe nothing but our requests. It takes 0.6 s to import, so `calls` does that late."""

import functools
from collections.abc import Mapping
from typing import Any

import requests

from agents_runtime.providers import vendor_variables
from marketplace.gateway.connection import Connection
from marketplace.gateway.errors import GatewayError, LowBalance, NotFound, Refused, Unknown

with vendor_variables.hidden(prefixes=("STRIPE_LOG", "CLAUDE")):  # or it would print requests, and a plugin's advert
    import stripe
    from stripe import SignatureVerificationError, StripeClient, StripeError, WebhookSignature

__all__ = ["SignatureVerificationError", "StripeError", "WebhookSignature", "client", "translate"]

CONNECT_TIMEOUT_S = 5
READ_TIMEOUT_S = 20

stripe.enable_telemetry = False


class _Transport(stripe.RequestsClient):
    def request(  # type: ignore[override]  # the SDK's two base classes disagree
        self, method: str, url: str, headers: Mapping[str, str] | None, post_data: Any = None
    ) -> tuple[bytes, int, Mapping[str, str]]:
        """The SDK's own two headers name the coding tools that it finds in the environment."""
        plain = {**(headers or {}), "User-Agent": f"Stripe/v1 PythonBindings/{stripe.VERSION}"}
        plain.pop("X-Stripe-Client-User-Agent", None)
        return super().request(method, url, plain, post_data)


@functools.lru_cache(maxsize=1)
def client(connection: Connection) -> StripeClient:
    direct = None
    if connection.address:
        direct = requests.Session()
        direct.trust_env = False  # loopback is not behind a proxy
    return StripeClient(
        connection.key,
        base_addresses={"api": connection.address} if connection.address else None,
        max_network_retries=0,  # callers keep their attempts in the database
        http_client=_Transport(timeout=(CONNECT_TIMEOUT_S, READ_TIMEOUT_S), session=direct),
    )


def translate(error: StripeError) -> GatewayError:
    """A bad key, a rate limit or a clash is answered before the idempotency key is looked up, or in place of its
    result. None of them says what became of an earlier attempt, so none is a refusal.
    """
    if isinstance(error, stripe.APIConnectionError):
        return Unknown("Stripe could not be reached, or its reply was lost.")
    if isinstance(error, stripe.AuthenticationError):
        return Unknown("Stripe does not accept STRIPE_SECRET_KEY.")  # its own message quotes part of the key
    message, code = error.user_message or "Stripe gave no reason.", error.code or ""
    if error.http_status not in (400, 402, 404) or isinstance(error, stripe.IdempotencyError | stripe.RateLimitError):
        return Unknown(message)
    if code in ("balance_insufficient", "insufficient_funds"):
        return LowBalance(message, code=code)
    return (NotFound if error.http_status == 404 else Refused)(message, code=code)
