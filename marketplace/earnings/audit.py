"""Checks that the ledger has moved exactly what each sale and share says."""

from collections.abc import Iterator

from marketplace.earnings import services
from marketplace.earnings.models import REFERENCE_PREFIX, Sale
from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import TransferKind

BATCH = 1_000


def faults() -> Iterator[str]:
    due: set[ledger.Posting] = set()
    for sale in Sale.objects.prefetch_related("shares").iterator(BATCH):
        if services.commission_micros(sale) < 0:
            yield f"The shares of {sale} come to more than was paid."
        due.update(_postings_of(sale))
    yield from ledger.differences(due, prefix=REFERENCE_PREFIX)


def _postings_of(sale: Sale) -> Iterator[ledger.Posting]:
    payer, kept = sale.wallet_id, services.commission_micros(sale)
    yield ledger.Posting(sale.reference, services.PAID_BY[Sale.Kind(sale.kind)], sale.amount_micros, payer, payer)
    if sale.refunded_at:
        yield ledger.Posting(sale.reference, TransferKind.FEE_REFUND, sale.amount_micros, payer, payer)
    if not sale.matured_at:
        return
    yield ledger.Posting(sale.reference, TransferKind.COMMISSION, kept, payer, payer)
    if sale.refunded_at:
        yield ledger.Posting(sale.reference, TransferKind.COMMISSION_UNDONE, kept, payer, payer)
    for share in sale.shares.all():
        yield ledger.Posting(share.reference, TransferKind.EARNING, share.amount_micros, payer, share.wallet_id)
        if sale.refunded_at:
            undone = TransferKind.EARNING_UNDONE
            yield ledger.Posting(share.reference, undone, share.amount_micros, share.wallet_id, payer)
