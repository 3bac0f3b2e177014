"""Checks that escrow holds exactly the rewards and stakes of open bounties, and that the right entry was paid."""

from collections import Counter
from collections.abc import Iterator

from marketplace.bounties import queries
from marketplace.bounties.models import REFERENCE_PREFIX, Bounty
from marketplace.earnings.models import Sale
from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account

BATCH = 200


def faults() -> Iterator[str]:
    due: list[ledger.Posting] = []
    in_escrow: Counter[int] = Counter()
    for bounty in Bounty.objects.select_related("sale").prefetch_related("entries__run").iterator(BATCH):
        postings = list(_postings_of(bounty))
        due += postings
        for posting in postings if bounty.is_open else ():
            in_escrow[posting.from_wallet] += posting.amount_micros
        yield from (f"{bounty}: {fault}" for fault in _faults_of(bounty))
    yield from ledger.differences(due, prefix=REFERENCE_PREFIX)
    for account in Account.objects.filter(kind=AccountKind.ESCROW):
        if account.balance_micros != (held := in_escrow[account.wallet_id]):
            yield f"{account} is {account.balance_micros} micros, but its open rewards and stakes come to {held}."
    for sale in Sale.objects.filter(kind=Sale.Kind.BOUNTY, bounty=None):
        yield f"{sale} is the reward of no bounty."


def _faults_of(bounty: Bounty) -> Iterator[str]:
    if bounty.sale and (bounty.sale.wallet_id, bounty.sale.amount_micros) != (bounty.wallet_id, bounty.reward_micros):
        yield f"{bounty.sale} is not its reward."
    if bounty.state in (Bounty.State.AWARDED, Bounty.State.EXPIRED):
        first = queries.in_time().filter(bounty=bounty).order_by("run__ended_at", "pk").first()
        if first != bounty.winner:
            yield f"the first verified delivery is {first or 'none'}, and the winner {bounty.winner or 'none'}."


def _postings_of(bounty: Bounty) -> Iterator[ledger.Posting]:
    poster = bounty.wallet_id
    yield ledger.Posting(bounty.reference, TransferKind.ESCROW, bounty.reward_micros, poster, poster)
    if not (bounty.is_open or bounty.sale):
        yield ledger.Posting(bounty.reference, TransferKind.ESCROW_RETURN, bounty.reward_micros, poster, poster)
    for entry in bounty.entries.all():
        entrant = entry.run.wallet_id
        yield ledger.Posting(entry.reference, TransferKind.ESCROW, entry.stake_micros, entrant, entrant)
        if not bounty.is_open:
            kind = TransferKind.FORFEIT if entry.is_forfeited else TransferKind.ESCROW_RETURN
            yield ledger.Posting(entry.reference, kind, entry.stake_micros, entrant, entrant)
