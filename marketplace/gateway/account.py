"""The platform's own account at Stripe: its money and its settings."""

from datetime import datetime

from marketplace.gateway.calls import call, every
from marketplace.gateway.objects import Balance, BalanceTransaction, Webhook


def balance() -> Balance:
    return call(lambda stripe: stripe.v1.balance.retrieve(), Balance.read)


def list_balance_transactions(*, since: datetime | None = None) -> list[BalanceTransaction]:
    return every(
        lambda stripe, params: stripe.v1.balance_transactions.list(params), BalanceTransaction.read, since=since
    )


def payout_interval() -> str:
    """How often Stripe sends the platform's balance to its bank: manual, daily, weekly or monthly."""
    return call(
        lambda stripe: stripe.v1.balance_settings.retrieve(),
        lambda found: str(found["payments"]["payouts"]["schedule"]["interval"]),
    )


def list_webhooks() -> list[Webhook]:
    return every(lambda stripe, params: stripe.v1.webhook_endpoints.list(params), Webhook.read)
