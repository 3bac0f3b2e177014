"""Pays a run's bill, in the transaction that ends it."""

from agents_runtime.core.outcome import Verdict
from marketplace.catalog.models import Pricing
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.runs import bills
from marketplace.runs.models import Run


def settle(run: Run) -> None:
    ledger.lock_in_order(*filter(None, {run.wallet, run.guarantor}))
    bill = bills.due(run)
    run.paid_micros = bill.paid_micros
    run.is_withheld = run.is_withheld and run.verdict != Verdict.VERIFIED
    if bill.fee_micros:
        earnings.sell(
            Sale.Kind.ONE_TIME if run.pricing == Pricing.ONE_TIME else Sale.Kind.RUN,
            wallet=run.wallet,
            amount_micros=bill.fee_micros,
            split=Split(**run.split),
            subject=run.reference,
            listing=run.version.listing,
        )
    ledger.settle(
        wallet=run.wallet,
        reference=run.reference,
        charged_micros=bill.work_micros,
        absorbed_micros=bill.absorbed_micros,
        paid_on_micros=bill.fee_micros,
    )
    if run.guarantor:
        unused = run.cover_micros - bill.covered_micros
        for kind, micros in (TransferKind.COVER, bill.covered_micros), (TransferKind.UNPLEDGE, unused):
            ledger.post(kind, wallet=run.guarantor, amount_micros=micros, reference=run.reference)
