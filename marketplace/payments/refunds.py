"""Sending unspent credit back to the card or account that it came from."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Sum

from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.accounts.models import User
from marketplace.gateway.objects import rounded_down
from marketplace.ledger import queries as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Transfer
from marketplace.payments import booking, modes, top_ups
from marketplace.payments.models import Refund, TopUp
from marketplace.refusals import Conflict

MOST_PER_TOP_UP = 20
GIVE_UP_AFTER = timedelta(days=3)  # by then Stripe has forgotten a key under which it replayed a failure

_OTHER_CREDIT = (TransferKind.DEMO_GRANT, TransferKind.DEMO_MOVE, TransferKind.EARNINGS_KEPT, TransferKind.WRITE_OFF)


def refundable_micros(top_up: TopUp) -> int:
    """Credit is spent oldest first. So what is available belongs first to whatever came in after this top-up."""
    if not top_up.paid_at or any(dispute.is_open for dispute in top_up.disputes.all()):
        return 0
    wallet = top_up.wallet
    credited = Transfer.objects.get(reference=top_up.reference, kind=TransferKind.TOP_UP)
    later = Transfer.objects.filter(destination=credited.destination_id, pk__gt=credited.pk, kind__in=_OTHER_CREDIT)
    newer_micros = later.aggregate(total=Sum("amount_micros", default=0))["total"]
    for newer in wallet.top_ups.filter(paid_at__gt=top_up.paid_at).prefetch_related("refunds", "disputes"):
        newer_micros += max(0, newer.kept_micros)
    unspent = max(0, min(top_up.kept_micros, ledger.amount_in(wallet, AccountKind.AVAILABLE) - int(newer_micros)))
    return rounded_down(unspent)


def request(*, by: User, top_up: TopUp, amount_micros: int, key: str = "") -> Refund:
    """The money leaves the wallet before Stripe is asked, so it cannot be spent as well."""
    top_ups.require_whole_cents(amount_micros)
    modes.require_same_as(top_up)
    key = top_ups.digest(key, amount_micros)
    with transaction.atomic():
        top_ups.lock_as_owner(by, top_up.wallet)
        top_up.refresh_from_db()
        if earlier := top_up.refunds.filter(key=key).first():
            return earlier
        if amount_micros > (most := refundable_micros(top_up)):
            can = f"At most {format_usd(most)} of this top-up" if most else "None of this top-up"
            raise Conflict(f"{can} can be refunded: the rest is spent, held, refunded or disputed.", field="amount")
        if top_up.refunds.count() >= MOST_PER_TOP_UP:
            raise Conflict(f"A top-up can have {MOST_PER_TOP_UP} refunds. Ask the store's operator for the rest.")
        refund = booking.open_refund(top_up, amount_micros=amount_micros, key=key)
        booking.schedule(top_up)
    _send(top_up, refund)
    refund.refresh_from_db()
    return refund


def send_again(top_up: TopUp, *, now: datetime) -> None:
    """Only straight after a look, which has shown that Stripe does not have them. Its key alone may have expired."""
    for refund in top_up.refunds.filter(state=Refund.State.REQUESTED):
        if refund.created_at > now - GIVE_UP_AFTER:
            _send(top_up, refund)
        else:
            _settle(top_up, refund, "Stripe could not be made to take it.")


def _send(top_up: TopUp, refund: Refund) -> None:
    try:
        found = gateway.create_refund(
            key=refund.reference,
            reference=refund.reference,
            payment_id=top_up.payment_id,
            amount_micros=refund.amount_micros,
        )
    except gateway.Refused as error:
        _settle(top_up, refund, f"Stripe refused it: {error}")
    except gateway.GatewayError as error:
        TopUp.objects.filter(pk=top_up.pk).update(fault=str(error))
    else:
        _settle(top_up, refund, found)


@transaction.atomic
def _settle(top_up: TopUp, refund: Refund, outcome: gateway.Refund | str) -> None:
    """`outcome` is Stripe's refund, or why there is none. A look that got here first knows better."""
    booking.lock(top_up)
    refund.refresh_from_db()
    if refund.state != Refund.State.REQUESTED:
        return
    if isinstance(outcome, str):
        booking.fail_refund(top_up, refund, outcome)
    else:
        booking.book_refund(top_up, outcome)
    booking.schedule(top_up)
