"""Keeps up with Stripe: by its events, by retrying what is unconfirmed, and by reading its lists."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from marketplace import gateway, sweeps
from marketplace.gateway import passes
from marketplace.payouts import onboarding, queries, reversals, transfers
from marketplace.payouts.models import Payout, Reversal

BATCH = 50
LOOK_BACK = timedelta(days=180)


def handle(event: gateway.Event) -> None:
    """For any event about a transfer or an account. It can be repeated, and raises GatewayError if it should be."""
    if not event.object_id:
        return
    if event.object_kind == "account":
        for account in queries.accounts_in_use().filter(stripe_id=event.object_id):
            onboarding.refresh(account)
    elif event.object_kind == "transfer":
        # One that we do not know yet is caught up with by `reconcile`.
        for payout in queries.payouts_in_use().filter(stripe_id=event.object_id):
            reversals.catch_up(payout)


def sweep(*, now: datetime) -> None:
    passes.run(_errands(now))


def _errands(now: datetime) -> Iterator[passes.Piece]:
    due = {"state": Payout.State.PENDING, "due_at__lte": now}
    for payout in queries.payouts_in_use().filter(**due).order_by("due_at")[:BATCH]:
        yield partial(transfers.send, payout, now=now)
    for wallet in reversals.debtors(now=now)[:BATCH]:
        with sweeps.apart(wallet):  # not a piece: nothing puts it off, so three failures would end every pass
            reversals.begin(wallet, now=now)
    for reversal in Reversal.objects.filter(payout__in=queries.payouts_in_use(), **due).order_by("due_at")[:BATCH]:
        yield partial(reversals.send, reversal, now=now)


def reconcile(*, now: datetime) -> None:
    """Books the transfers and reversals that no reply and no event has told of."""
    recent = queries.payouts_in_use().filter(created_at__gt=now - LOOK_BACK).prefetch_related("reversals")
    if not (by_reference := {payout.reference: payout for payout in recent}):
        return
    for transfer in gateway.list_transfers(since=now - LOOK_BACK):
        if payout := by_reference.get(transfer.reference):
            with sweeps.apart(payout):
                _agree(payout, transfer)


def _agree(payout: Payout, transfer: gateway.Transfer) -> None:
    if not payout.stripe_id:
        transfers.book(payout, transfer)
    if payout.stripe_id == transfer.id and payout.reversals_micros(Reversal.State.DONE) != transfer.reversed_micros:
        reversals.catch_up(payout)
