from collections.abc import Iterator

from marketplace.bounties import audit as bounties
from marketplace.contests import audit as contests
from marketplace.earnings import audit as earnings
from marketplace.improvements import audit as improvements
from marketplace.ledger import audit as ledger
from marketplace.measurements import audit as measurements
from marketplace.payments import audit as payments
from marketplace.payouts import audit as payouts
from marketplace.runs import audit as runs


def faults() -> Iterator[str]:
    yield from ledger.faults()
    yield from runs.faults()
    yield from measurements.faults()
    yield from improvements.faults()
    yield from earnings.faults()
    yield from bounties.faults()
    yield from payouts.faults()
    yield from contests.faults()
    yield from payments.faults()


def faults_at_stripe() -> Iterator[str]:
    """Apart from the others, since these wait for Stripe and so cannot share their transaction."""
    yield from payments.faults_at_stripe()
    yield from payouts.faults_at_stripe()
