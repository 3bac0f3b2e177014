"""The only code that talks to Stripe.

Amounts are micros, and must be whole cents. Lists are complete and oldest first. A call is made once, and never
inside a database transaction. It raises `Refused` if it certainly did nothing, and `Unknown` if it may have worked.

Whatever is created takes a `key`, under which Stripe replays its first answer for 24 hours or more, and a `reference`,
by which a list finds it afterwards.
"""

from marketplace.gateway.account import balance, list_balance_transactions, list_webhooks, payout_interval
from marketplace.gateway.charges import (
    create_checkout,
    create_refund,
    expire_checkout,
    fetch_checkout,
    fetch_dispute,
    fetch_payment,
    fetch_refund,
    list_checkouts,
    list_disputes,
    list_refunds,
)
from marketplace.gateway.connect import (
    can_be_paid,
    create_account,
    create_reversal,
    create_transfer,
    dashboard_link,
    list_reversals,
    list_transfers,
    onboarding_link,
)
from marketplace.gateway.connection import Mode, mode, why_off
from marketplace.gateway.errors import BadEvent, GatewayError, LowBalance, NotFound, Off, Refused, Unknown
from marketplace.gateway.events import EVENT_TYPES, list_events, verify_event
from marketplace.gateway.objects import (
    MICROS_PER_CENT,
    Balance,
    BalanceTransaction,
    Checkout,
    Dispute,
    Event,
    Payment,
    Refund,
    Reversal,
    Transfer,
    Webhook,
)

__all__ = [
    "EVENT_TYPES",
    "MICROS_PER_CENT",
    "BadEvent",
    "Balance",
    "BalanceTransaction",
    "Checkout",
    "Dispute",
    "Event",
    "GatewayError",
    "LowBalance",
    "Mode",
    "NotFound",
    "Off",
    "Payment",
    "Refund",
    "Refused",
    "Reversal",
    "Transfer",
    "Unknown",
    "Webhook",
    "balance",
    "can_be_paid",
    "create_account",
    "create_checkout",
    "create_refund",
    "create_reversal",
    "create_transfer",
    "dashboard_link",
    "expire_checkout",
    "fetch_checkout",
    "fetch_dispute",
    "fetch_payment",
    "fetch_refund",
    "list_balance_transactions",
    "list_checkouts",
    "list_disputes",
    "list_events",
    "list_refunds",
    "list_reversals",
    "list_transfers",
    "list_webhooks",
    "mode",
    "onboarding_link",
    "payout_interval",
    "verify_event",
    "why_off",
]
