"""Creators' connected accounts (Accounts v2), and the money sent to them."""

from datetime import datetime
from operator import itemgetter
from typing import TYPE_CHECKING

from marketplace.gateway.calls import call, every
from marketplace.gateway.objects import CURRENCY, Json, Reversal, Transfer, cents

if TYPE_CHECKING:
    from stripe.params import TransferCreateParams, TransferReversalCreateParams
    from stripe.params.v2.core import AccountCreateParams, AccountLinkCreateParams


def create_account(*, key: str, reference: str, email: str, country: str = "US") -> str:
    """Returns the id of an account that can only receive transfers, once its owner has been through onboarding."""
    params: AccountCreateParams = {
        "contact_email": email,
        "dashboard": "express",
        "identity": {"country": country.lower()},
        "defaults": {"responsibilities": {"fees_collector": "application", "losses_collector": "application"}},
        "configuration": {"recipient": {"capabilities": {"stripe_balance": {"stripe_transfers": {"requested": True}}}}},
        "metadata": {"reference": reference},
    }
    return str(call(lambda stripe: stripe.v2.core.accounts.create(params, {"idempotency_key": key}), itemgetter("id")))


def onboarding_link(*, account_id: str, refresh_url: str, return_url: str) -> str:
    """Works once, for minutes. `refresh_url` must make another, and reaching `return_url` proves nothing."""
    params: AccountLinkCreateParams = {
        "account": account_id,
        "use_case": {
            "type": "account_onboarding",
            "account_onboarding": {"refresh_url": refresh_url, "return_url": return_url},
        },
    }
    return str(call(lambda stripe: stripe.v2.core.account_links.create(params), itemgetter("url")))


def dashboard_link(account_id: str) -> str:
    """Signs the visitor in to the account's own dashboard. Refused before onboarding is complete."""
    return str(call(lambda stripe: stripe.v1.accounts.login_links.create(account_id), itemgetter("url")))


def can_be_paid(account_id: str) -> bool:
    return call(
        lambda stripe: stripe.v2.core.accounts.retrieve(account_id, {"include": ["configuration.recipient"]}),
        _takes_transfers,
    )


def _takes_transfers(account: Json) -> bool:
    for part in ("configuration", "recipient", "capabilities", "stripe_balance", "stripe_transfers"):
        account = account.get(part) or {}
    return account.get("status") == "active"


def create_transfer(*, key: str, reference: str, account_id: str, amount_micros: int) -> Transfer:
    params: TransferCreateParams = {
        "amount": cents(amount_micros),
        "currency": CURRENCY,
        "destination": account_id,
        "transfer_group": reference,
    }
    return call(lambda stripe: stripe.v1.transfers.create(params, {"idempotency_key": key}), Transfer.read)


def list_transfers(*, reference: str = "", account_id: str = "", since: datetime | None = None) -> list[Transfer]:
    return every(
        lambda stripe, params: stripe.v1.transfers.list(params),
        Transfer.read,
        since=since,
        transfer_group=reference,
        destination=account_id,
    )


def create_reversal(*, key: str, reference: str, transfer_id: str, amount_micros: int) -> Reversal:
    params: TransferReversalCreateParams = {"amount": cents(amount_micros), "metadata": {"reference": reference}}
    return call(
        lambda stripe: stripe.v1.transfers.reversals.create(transfer_id, params, {"idempotency_key": key}),
        Reversal.read,
    )


def list_reversals(transfer_id: str) -> list[Reversal]:
    return every(lambda stripe, params: stripe.v1.transfers.reversals.list(transfer_id, params), Reversal.read)
