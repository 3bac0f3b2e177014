"""Brings a top-up's rows and the ledger into line with what Stripe said. It never calls Stripe."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from marketplace import gateway
from marketplace.gateway.objects import CURRENCY
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import TransferKind
from marketplace.payments import debts
from marketplace.payments.models import Dispute, Refund, TopUp

FIRST_WAIT = timedelta(minutes=1)


@dataclass(frozen=True)
class Seen:
    checkout: gateway.Checkout
    has_bounced: bool = False
    refunds: Sequence[gateway.Refund] = ()
    disputes: Sequence[gateway.Dispute] = ()


def lock(top_up: TopUp) -> None:
    ledger.lock(top_up.wallet)
    top_up.refresh_from_db()


@transaction.atomic
def book(top_up: TopUp, seen: Seen, *, look: int) -> None:
    lock(top_up)
    if look < top_up.look_booked:
        return
    if not top_up.paid_at:
        _book_payment(top_up, seen)
    if top_up.paid_at:
        for refund in seen.refunds:
            book_refund(top_up, refund)
        for dispute in seen.disputes:
            _book_dispute(top_up, dispute)
    top_up.look_booked, top_up.fault = look, ""
    top_up.save(update_fields=["look_booked", "fault"])
    schedule(top_up)


def schedule(top_up: TopUp) -> None:
    """Keeps it on the reconciler's list for as long as anything about it is unsettled. The caller holds the lock."""
    row = TopUp.objects.filter(pk=top_up.pk)
    if (
        top_up.state in TopUp.UNFINISHED
        or top_up.refunds.filter(state__in=Refund.UNFINISHED).exists()
        or top_up.disputes.exclude(status__in=Dispute.CLOSED).exists()
    ):
        row.filter(due_at=None).update(due_at=timezone.now() + FIRST_WAIT)
    else:
        row.update(due_at=None, waits=0)


def _book_payment(top_up: TopUp, seen: Seen) -> None:
    top_up.state = _state_of(top_up, seen)
    top_up.checkout_url, top_up.payment_id = seen.checkout.url, seen.checkout.payment_id
    if top_up.state == TopUp.State.PAID:
        top_up.paid_at = timezone.now()
        _post(TransferKind.TOP_UP, top_up, top_up.amount_micros, top_up.reference)
    top_up.save(update_fields=["state", "checkout_url", "payment_id", "paid_at"])


def _state_of(top_up: TopUp, seen: Seen) -> TopUp.State:
    checkout = seen.checkout
    if checkout.is_paid:
        if (checkout.amount_micros, checkout.currency) == (top_up.amount_micros, CURRENCY):
            return TopUp.State.PAID
        is_sent_back = net_micros(seen) <= 0
        return TopUp.State.FAILED if is_sent_back else TopUp.State.MISMATCHED
    if checkout.status == "complete":
        return TopUp.State.PENDING if checkout.payment_id and not seen.has_bounced else TopUp.State.FAILED
    return TopUp.State.EXPIRED if checkout.status == "expired" else TopUp.State.OPEN


def net_micros(seen: Seen) -> int:
    """What Stripe says that the store still has of a payment, before Stripe's fees."""
    refunded = sum(refund.amount_micros for refund in seen.refunds if not refund.has_failed)
    withdrawn = sum(dispute.withdrawn_micros for dispute in seen.disputes)
    return (seen.checkout.amount_micros if seen.checkout.is_paid else 0) - refunded - withdrawn


def open_refund(top_up: TopUp, *, amount_micros: int, key: str = "") -> Refund:
    refund = top_up.refunds.create(amount_micros=amount_micros, key=key)
    _post(TransferKind.TOP_UP_REFUND, top_up, amount_micros, refund.reference)
    return refund


def book_refund(top_up: TopUp, found: gateway.Refund) -> None:
    """One that no row is waiting for was made in Stripe's dashboard, and is taken from the wallet even into debt."""
    waiting = top_up.refunds.filter(state=Refund.State.REQUESTED)
    refund = (
        top_up.refunds.filter(stripe_id=found.id).first()
        or next((r for r in waiting if (r.reference, r.amount_micros) == (found.reference, found.amount_micros)), None)
        or open_refund(top_up, amount_micros=found.amount_micros)
    )
    if refund.state == Refund.State.FAILED:
        return
    refund.stripe_id = found.id
    refund.state = Refund.State.SUCCEEDED if found.status == "succeeded" else Refund.State.PENDING
    refund.save()
    if found.has_failed:
        fail_refund(top_up, refund, "The bank did not take it, or it was cancelled.")


def fail_refund(top_up: TopUp, refund: Refund, why: str) -> None:
    refund.state, refund.why_failed = Refund.State.FAILED, why
    refund.save()
    _post(TransferKind.TOP_UP_REFUND_FAILED, top_up, refund.amount_micros, refund.reference)
    debts.recover(top_up.wallet, returned_micros=refund.amount_micros, taken_at=refund.created_at)


def _book_dispute(top_up: TopUp, found: gateway.Dispute) -> None:
    facts = {"status": found.status, "reason": found.reason, "amount_micros": found.amount_micros}
    dispute, _ = top_up.disputes.update_or_create(stripe_id=found.id, defaults=facts)
    if not (change := found.withdrawn_micros - dispute.withdrawn_micros):
        return
    kind = TransferKind.DISPUTE if change > 0 else TransferKind.DISPUTE_ENDED
    _post(kind, top_up, abs(change), dispute.reference_of(len(dispute.moves)))
    dispute.withdrawn_micros, dispute.moves = found.withdrawn_micros, [*dispute.moves, change]
    dispute.save()
    if change < 0:
        debts.recover(top_up.wallet, returned_micros=-change, taken_at=dispute.created_at)


def _post(kind: TransferKind, top_up: TopUp, amount_micros: int, reference: str) -> None:
    ledger.post(kind, wallet=top_up.wallet, amount_micros=amount_micros, reference=reference)
