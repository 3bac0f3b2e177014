"""The platform's own money at Stripe."""

from datetime import datetime

from marketplace.gateway.calls import call, every
from marketplace.gateway.objects import Balance, BalanceTransaction


def balance() -> Balance:
    return call(lambda stripe: stripe.v1.balance.retrieve(), Balance.read)


def list_balance_transactions(*, since: datetime | None = None) -> list[BalanceTransaction]:
    return every(
        lambda stripe, params: stripe.v1.balance_transactions.list(params), BalanceTransaction.read, since=since
    )
