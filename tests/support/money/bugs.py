"""Mistakes that the machine must find, each with the operations that bring it out and the check that then fails."""

import uuid
from typing import NamedTuple
from unittest.mock import patch

from marketplace import gateway
from marketplace.earnings.splits import Split


class Bug(NamedTuple):
    target: str
    replacement: object
    operations: str
    found_as: str

    def plant(self):
        return patch(self.target, self.replacement)


def _never_by_group(*, reference="", listing=gateway.list_transfers, **filters):
    return [] if reference else listing(**filters)


def _a_micro_short(split, amount_micros, divide=Split.divide):
    (party, role, micros), *rest = divide(split, amount_micros)
    return [(party, role, max(1, micros - 1)), *rest]


BUGS = {
    "an-unpaid-checkout-is-credited": Bug(
        "marketplace.gateway.Checkout.is_paid",
        property(lambda checkout: checkout.status == "complete"),
        "start_top_up pay_checkout",
        "more was credited than was paid",
    ),
    "lost-events-are-never-listed": Bug(
        "marketplace.gateway.list_events", lambda **_: [], "dispute audit_midway", "Stripe has changed available"
    ),
    "a-payout-is-retried-without-looking": Bug(
        "marketplace.gateway.list_transfers",
        _never_by_group,
        "launch end_run mature pay_out expire_keys sweep_payouts",
        "Stripe did something twice",
    ),
    "a-failed-refund-is-not-returned": Bug(
        "marketplace.gateway.Refund.has_failed",
        False,
        "refund_in_dashboard bank_answers_a_refund audit_midway",
        "Stripe has changed available",
    ),
    "the-ledger-forgets-its-keys": Bug(
        "marketplace.ledger.services._key",
        lambda kind, reference: uuid.uuid4().hex,
        "move_stake",
        "should be|called short",
    ),
    "rounding-loses-a-micro": Bug(
        "marketplace.earnings.splits.Split.divide", _a_micro_short, "launch end_run mature", "and should be"
    ),
    "an-outage-costs-a-fee": Bug("marketplace.runs.bills.NOBODYS_DOING", (), "launch end_run", "and should"),
    "a-hold-is-never-settled": Bug(
        "marketplace.ledger.services.settle", lambda **_: None, "launch stop_run", "and should be"
    ),
}
