"""Checks that payouts' rows, the ledger and Stripe's books all tell the same story."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.db.models.functions import Now

from marketplace import gateway
from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.ledger.models import Currency
from marketplace.payouts import queries
from marketplace.payouts.models import REFERENCE_PREFIX, ConnectedAccount, Errand, Payout, Reversal

OVERDUE_AFTER = timedelta(days=3)
BATCH = 1_000

State = Errand.State


def faults() -> Iterator[str]:
    payouts = Payout.objects.select_related("account").prefetch_related("reversals")
    due = (posting for payout in payouts.iterator(BATCH) for posting in _postings_of(payout))
    yield from ledger.differences(due, prefix=REFERENCE_PREFIX)
    for errands in Payout.objects.all(), Reversal.objects.all():
        for errand in errands.filter(state=State.PENDING, created_at__lt=Now() - OVERDUE_AFTER):
            yield f"Stripe has not confirmed the {errand} in {OVERDUE_AFTER.days} days."
    for account in ConnectedAccount.objects.filter(mode=gateway.Mode.LIVE, wallet__currency=Currency.DEMO):
        yield f"The {account} could turn play money into real money."


def faults_at_stripe() -> Iterator[str]:
    """Call it outside a transaction. A payout can be sent while Stripe is being read, so a fault must show twice."""
    try:
        if suspected := set(_against_stripe()):
            yield from (fault for fault in _against_stripe() if fault in suspected)
    except gateway.GatewayError as error:
        yield f"Payouts could not be compared with Stripe's books: {error}"


def _postings_of(payout: Payout) -> Iterator[ledger.Posting]:
    wallet, kinds = payout.account.wallet_id, [TransferKind.PAYOUT]
    if payout.was_returned or payout.state == State.REFUSED:
        kinds.append(TransferKind.PAYOUT_FAILED)
    if payout.state == State.DONE:
        kinds.append(TransferKind.PAYOUT_SENT_LATE if payout.was_returned else TransferKind.PAYOUT_SENT)
    yield from (ledger.Posting(payout.reference, kind, payout.amount_micros, wallet, wallet) for kind in kinds)
    for each in payout.reversals.all():
        if each.state == State.DONE:
            yield ledger.Posting(each.reference, TransferKind.PAYOUT_REVERSED, each.amount_micros, wallet, wallet)


def _against_stripe() -> Iterator[str]:
    if not (ours := set(queries.accounts_in_use().exclude(stripe_id="").values_list("stripe_id", flat=True))):
        return
    groups = defaultdict(list)
    for transfer in gateway.list_transfers():
        groups[transfer.reference].append(transfer)
    for payout in queries.payouts_in_use().prefetch_related("reversals").iterator(BATCH):
        yield from (f"The {payout} {fault}" for fault in _faults_of(payout, groups.pop(payout.reference, [])))
    for transfer in (each for group in groups.values() for each in group if each.account_id in ours):
        yield f"No payout explains Stripe's {transfer.id}."


def _faults_of(payout: Payout, made: list[gateway.Transfer]) -> Iterator[str]:
    """What is pending may or may not have reached Stripe."""
    allowed = {State.PENDING: (0, 1), State.DONE: (1,), State.REFUSED: (0,)}[State(payout.state)]
    if len(made) not in allowed:
        yield f"is {payout.state}, and the number of its transfers at Stripe is {len(made)}."
    elif made:
        transfer = made[0]
        asked = payout.stripe_id or transfer.id, payout.account.stripe_id, payout.amount_micros
        if (transfer.id, transfer.account_id, transfer.amount_micros) != asked:
            yield f"differs from Stripe's {transfer.id} in its id, account or amount."
        done, pending = payout.reversals_micros(State.DONE), payout.reversals_micros(State.PENDING)
        if transfer.reversed_micros not in (done, done + pending):
            yield f"shows {done} micros reversed, and Stripe {transfer.reversed_micros}."
