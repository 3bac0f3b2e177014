"""Checks the rows of top-ups against the ledger, and against Stripe."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.payments import booking, debts, looking, modes
from marketplace.payments.models import REFERENCE_PREFIX, WRITE_OFF_PREFIX, Refund, TopUp, WriteOff

BATCH = 1_000


@dataclass(frozen=True)
class _Ours:
    kept_micros: int  # leaving aside the refunds in `unanswered`, which Stripe may or may not have
    unanswered: frozenset[str]


def faults() -> Iterator[str]:
    due: list[ledger.Posting] = []
    for top_up in TopUp.objects.prefetch_related("refunds", "disputes").iterator(BATCH):
        due += (ledger.Posting(*each, top_up.wallet_id, top_up.wallet_id) for each in _transfers_of(top_up))
        for dispute in top_up.disputes.all():
            if sum(dispute.moves) != dispute.withdrawn_micros:
                yield f"The moves of the dispute {dispute} do not add up to what it has withdrawn."
    yield from ledger.differences(due, prefix=REFERENCE_PREFIX)
    written_off = (
        ledger.Posting(each.reference, debts.kind_of(each), abs(each.amount_micros), each.wallet_id, each.wallet_id)
        for each in WriteOff.objects.iterator(BATCH)
    )
    yield from ledger.differences(written_off, prefix=WRITE_OFF_PREFIX)


def _transfers_of(top_up: TopUp) -> Iterator[tuple[str, str, int]]:
    if top_up.paid_at:
        yield top_up.reference, TransferKind.TOP_UP, top_up.amount_micros
    for refund in top_up.refunds.all():
        yield refund.reference, TransferKind.TOP_UP_REFUND, refund.amount_micros
        if refund.state == Refund.State.FAILED:
            yield refund.reference, TransferKind.TOP_UP_REFUND_FAILED, refund.amount_micros
    for dispute in top_up.disputes.all():
        for move, micros in enumerate(dispute.moves):
            kind = TransferKind.DISPUTE if micros > 0 else TransferKind.DISPUTE_ENDED
            yield dispute.reference_of(move), kind, abs(micros)


def faults_at_stripe() -> Iterator[str]:
    """Call it outside a transaction. A top-up that changes while Stripe is being read is left for the next audit."""
    mode = gateway.mode()
    if clash := modes.clash():
        yield clash
    if mode == gateway.Mode.OFF and TopUp.objects.filter(mode=gateway.Mode.LIVE).exists():
        yield f"Top-ups were not compared with Stripe, since payments are off. {gateway.why_off()}"
    before = _ours(mode)
    if not before and mode != gateway.Mode.LIVE:
        return
    try:
        theirs = _theirs(before)
    except gateway.GatewayError as error:
        yield f"Top-ups were not compared with Stripe, which could not be read: {error}"
        return
    after = _ours(mode)
    for reference in sorted(before.keys() | theirs.keys()):
        ours, at_stripe = after.get(reference), theirs.get(reference, 0)
        if ours and ours == before.get(reference) and ours.kept_micros != at_stripe:
            yield f"{reference} comes to {format_usd(ours.kept_micros)} here, and {format_usd(at_stripe)} at Stripe."
        elif not ours and at_stripe and mode != gateway.Mode.TEST:  # stores often share a test account
            yield f"Stripe took {format_usd(at_stripe)} for {reference}, of which this database knows nothing."


def _ours(mode: gateway.Mode) -> dict[str, _Ours]:
    found = {}
    for top_up in TopUp.objects.filter(mode=mode).prefetch_related("refunds", "disputes").iterator(BATCH):
        unanswered = [refund for refund in top_up.refunds.all() if refund.state == Refund.State.REQUESTED]
        kept_micros = top_up.kept_micros + sum(refund.amount_micros for refund in unanswered)
        found[top_up.reference] = _Ours(kept_micros, frozenset(refund.reference for refund in unanswered))
    return found


def _theirs(ours: dict[str, _Ours]) -> dict[str, int]:
    unanswered = {reference for each in ours.values() for reference in each.unanswered}
    refunds: dict[str, list[gateway.Refund]] = defaultdict(list)
    disputes: dict[str, list[gateway.Dispute]] = defaultdict(list)
    for refund in gateway.list_refunds():
        if refund.reference not in unanswered:
            refunds[refund.payment_id].append(refund)
    for dispute in gateway.list_disputes():
        disputes[dispute.payment_id].append(dispute)
    kept: dict[str, int] = defaultdict(int)
    for checkout in gateway.list_checkouts():
        if checkout.is_paid and looking.id_in(checkout.reference):
            seen = booking.Seen(checkout, refunds=refunds[checkout.payment_id], disputes=disputes[checkout.payment_id])
            kept[checkout.reference] += booking.net_micros(seen)
    return kept
