"""Pays a run's bill, in the transaction that ends it."""

from agents_runtime.core.outcome import Verdict
from marketplace.catalog.models import Pricing
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.runs import bills, wages
from marketplace.runs.models import Question, Run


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
    if run.hired_by_id:  # it is paid from its root's hold, and what it leaves stays there
        for kind, micros in (TransferKind.CHARGE, bill.work_micros), (TransferKind.LOSS, bill.absorbed_micros):
            ledger.post(kind, wallet=run.wallet, amount_micros=micros, reference=run.reference)
    elif run.held_micros:  # a free team on its buyer's own key has nothing to settle
        ledger.settle(
            wallet=run.wallet,
            reference=run.reference,
            charged_micros=bill.work_micros,
            absorbed_micros=bill.absorbed_micros,
            paid_on_micros=bill.fee_micros + bill.hired_micros,
        )
    if run.guarantor:
        unused = run.cover_micros - bill.covered_micros
        for kind, micros in (TransferKind.COVER, bill.covered_micros), (TransferKind.UNPLEDGE, unused):
            ledger.post(kind, wallet=run.guarantor, amount_micros=micros, reference=run.reference)


def pay_wage(run: Run, question: Question) -> None:
    """From the hold, in the transaction that records the answer."""
    split = wages.split_of(question)
    assert split
    earnings.sell(
        Sale.Kind.WAGE,
        wallet=run.wallet,
        amount_micros=question.wage_micros,
        split=split,
        subject=run.reference,
        listing=None,
        part=question.pk.hex,
    )
