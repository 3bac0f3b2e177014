"""Checks that journals, the runs' own ledgers and the wallets' ledger all tell the same story."""

from collections import Counter
from collections.abc import Iterator

from agents_runtime.engine import history
from marketplace.ledger import queries as ledger
from marketplace.ledger.models import Account, Transfer
from marketplace.runs import bills, queries
from marketplace.runs.models import REFERENCE_PREFIX, Run


def faults() -> Iterator[str]:
    live_caps: Counter[int] = Counter()
    pledges: Counter[int] = Counter()
    for_runs = Transfer.objects.filter(reference__startswith=REFERENCE_PREFIX)
    unexplained = set(for_runs.values_list("reference", flat=True))
    for run in Run.objects.iterator():
        unexplained.discard(run.reference)
        live_caps[run.wallet_id] += 0 if run.ended_at else run.cap_micros
        if run.guarantor_id and not run.ended_at:
            pledges[run.guarantor_id] += run.cover_micros
        yield from (f"{run}: {fault}" for fault in _faults_of(run))
    for reference in sorted(unexplained):
        yield f"The ledger has transfers for {reference}, which does not exist."
    for account in Account.objects.filter(kind=Account.Kind.HELD):
        if account.balance_micros != (caps := live_caps[account.wallet_id]):
            yield f"{account} is {account.balance_micros} micros, but the caps of its live runs come to {caps}."
    for account in Account.objects.filter(kind=Account.Kind.PLEDGED):
        if account.balance_micros != (covers := pledges[account.wallet_id]):
            yield f"{account} is {account.balance_micros} micros, but its live guarantees come to {covers}."


def _faults_of(run: Run) -> Iterator[str]:
    calls = list(run.calls.all())
    totals = {
        "its calls": sum(call.charged_micros for call in calls),
        "its journal": history.spent_micros(queries.entries(run, types=["call.settled"])),
    }
    for source, total in totals.items():
        if total != run.spent_micros:
            yield f"it shows {run.spent_micros} micros spent, and {source} {total}."
    if (reserved := sum(call.reserved_micros for call in calls if not call.outcome)) != run.reserved_micros:
        yield f"it shows {run.reserved_micros} micros reserved, and its open calls {reserved}."
    due: dict[str, int] = {Transfer.Kind.HOLD.value: run.cap_micros, Transfer.Kind.PLEDGE.value: run.cover_micros}
    if run.ended_at:
        bill = bills.as_settled(run)
        if bill.paid_micros != run.paid_micros:
            yield f"it shows {run.paid_micros} micros paid, and its bill {bill.paid_micros}."
        due[Transfer.Kind.CHARGE.value] = bill.work_micros
        due[Transfer.Kind.RELEASE.value] = run.unspent_micros
        due[Transfer.Kind.LOSS.value] = bill.absorbed_micros
        due[Transfer.Kind.COVER.value] = bill.covered_micros
        due[Transfer.Kind.UNPLEDGE.value] = run.cover_micros - bill.covered_micros
    due = {kind: micros for kind, micros in due.items() if micros}
    if (moved := ledger.amounts(run.reference)) != due:
        yield f"the ledger should show {due}, and shows {moved}."
