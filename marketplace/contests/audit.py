"""Checks that each contest has refunded what it says, and that only open ones hold a sale back."""

from collections.abc import Iterator

from marketplace.contests.claims import Claim
from marketplace.contests.models import REFERENCE_PREFIX, Contest
from marketplace.earnings.models import Sale
from marketplace.ledger import queries as ledger


def faults() -> Iterator[str]:
    due = []
    held_back = set(Sale.objects.filter(is_contested=True).values_list("pk", flat=True))
    for contest in Contest.objects.select_related("run__wallet").iterator():
        claim, charges, wallet = Claim.of(contest), contest.refunded_charges_micros, contest.wallet_id
        due.append(ledger.Posting(contest.reference, claim.refund_kind, charges, wallet, wallet))
        if contest.is_open:
            held_back -= set(claim.sales.values_list("pk", flat=True))
        if charges > claim.charges_micros:
            yield f"The {contest} refunded more than its run was charged."
        if contest.state == Contest.State.UPHELD:
            for sale in claim.sales.filter(refunded_at=None, created_at__lt=contest.closed_at):
                yield f"The {contest} was upheld, but {sale} was not refunded."
    for sale in Sale.objects.filter(pk__in=held_back):
        yield f"No open contest explains why {sale} is held back."
    yield from ledger.differences(due, prefix=REFERENCE_PREFIX)
