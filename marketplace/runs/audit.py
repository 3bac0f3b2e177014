"""Checks that journals, the runs' own ledgers and the wallets' ledger all tell the same story."""

from collections import Counter
from collections.abc import Iterator

from agents_runtime.engine import history
from marketplace.catalog.models import Pricing
from marketplace.earnings.models import Sale
from marketplace.ledger import queries as ledger
from marketplace.ledger.models import Account, Transfer
from marketplace.runs import bills, queries
from marketplace.runs.models import REFERENCE_PREFIX, Hire, Run


def faults() -> Iterator[str]:
    live_caps: Counter[int] = Counter()
    pledges: Counter[int] = Counter()
    for_runs = Transfer.objects.filter(reference__startswith=REFERENCE_PREFIX)
    unexplained = set(for_runs.values_list("reference", flat=True))
    for run in Run.objects.iterator():
        unexplained.discard(run.reference)
        if not (run.ended_at or run.hired_by_id):
            live_caps[run.wallet_id] += run.held_micros - _paid_so_far(run)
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


def _paid_so_far(live: Run) -> int:
    """What its wages and the teams that it hired have taken from the hold."""
    hired = (each.paid_micros if each.ended_at else _paid_so_far(each) for each in live.hires.all())
    return _wages(live) + sum(hired)


def _wages(run: Run) -> int:
    return sum(Sale.objects.filter(subject=run.reference, kind=Sale.Kind.WAGE).values_list("amount_micros", flat=True))


def _faults_in_hiring(run: Run, subcaps: list[Hire]) -> Iterator[str]:
    if (paid := _wages(run) + sum(each.charged_micros or 0 for each in subcaps)) != run.hired_micros:
        yield f"it shows {run.hired_micros} micros paid to others, and its hires and wages {paid}."
    hired = {each.pk: each for each in run.hires.all()}
    for subcap in subcaps:
        child = hired.pop(subcap.pk, None)
        if child and (child.cap_micros > subcap.reserved_micros or child.wallet_id != run.wallet_id):
            yield f"it hired {child} for more than it set aside, or from another wallet."
        if subcap.charged_micros is None:
            continue
        if child and not child.ended_at:
            yield f"it is done with {child}, which is still going."
        if subcap.charged_micros != (cost := child.paid_micros if child else 0):
            yield f"it was charged {subcap.charged_micros} micros for {subcap}, which cost {cost}."
    yield from (f"it hired {child} with nothing set aside." for child in hired.values())


def _faults_in_buying(run: Run) -> Iterator[str]:
    if not (sale := bills.bought_afterwards(run)):
        return
    if run.is_withheld:
        yield "its delivery was bought, and is still withheld."
    if sale.wallet_id != run.wallet_id or run.paid_micros + sale.amount_micros > run.cap_micros:
        yield "its delivery was bought from another wallet, or for more than its cap had left."


def _faults_of(run: Run) -> Iterator[str]:
    yield from _faults_in_buying(run) if Pricing(run.pricing).is_for_results else ()
    calls, subcaps = list(run.calls.all()), list(run.subcaps.all())
    yield from _faults_in_hiring(run, subcaps)
    totals = {
        "its calls": sum(call.charged_micros for call in calls),
        "its journal": history.spent_micros(queries.entries(run, types=["call.settled"])),
    }
    for source, total in totals.items():
        if total != run.calls_micros:
            yield f"it shows {run.calls_micros} micros spent, and {source} {total}."
    lent = sum(each.reserved_micros for each in subcaps if each.charged_micros is None)
    lent += sum(run.questions.filter(is_open=True).values_list("wage_micros", flat=True))
    if (reserved := lent + sum(call.reserved_micros for call in calls if not call.outcome)) != run.reserved_micros:
        yield f"it shows {run.reserved_micros} micros reserved, and its open calls {reserved}."
    due: dict[str, int] = {Transfer.Kind.HOLD.value: run.held_micros, Transfer.Kind.PLEDGE.value: run.cover_micros}
    if run.ended_at:
        bill = bills.as_settled(run)
        if bill.paid_micros != run.paid_micros:
            yield f"it shows {run.paid_micros} micros paid, and its bill {bill.paid_micros}."
        due[Transfer.Kind.CHARGE.value] = bill.work_micros
        due[Transfer.Kind.RELEASE.value] = run.unspent_micros
        due[Transfer.Kind.LOSS.value] = bill.absorbed_micros
        due[Transfer.Kind.COVER.value] = bill.covered_micros
        due[Transfer.Kind.UNPLEDGE.value] = run.cover_micros - bill.covered_micros
    if run.hired_by_id:  # it has no hold of its own
        due[Transfer.Kind.HOLD.value] = due[Transfer.Kind.RELEASE.value] = 0
    due = {kind: micros for kind, micros in due.items() if micros}
    if (moved := ledger.amounts(run.reference)) != due:
        yield f"the ledger should show {due}, and shows {moved}."
