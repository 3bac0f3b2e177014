"""An operator's hand on payments, each with its line in the log."""

from django.db import transaction
from django.utils import timezone

from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.accounts.models import User
from marketplace.ledger.models import Wallet
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.organisations.queries import joined_by
from marketplace.payments import debts, events, looking, modes
from marketplace.payments.models import Event, TopUp
from marketplace.refusals import Forbidden, NoPayments, Refusal


@transaction.atomic
def write_off(*, operator: User, wallet: Wallet, amount_micros: int, reason: str) -> None:
    reason = roles.authorise(operator, reason)
    if not reason:
        raise Refusal("Give a reason, for the audit log.", field="reason")
    if wallet.party_id == operator.party_id or joined_by(operator).filter(party=wallet.party_id).exists():
        raise Forbidden("You spend from this wallet, so only another operator can write off its debt.")
    debts.write_off(wallet=wallet, amount_micros=amount_micros)
    before, after = ({"debt": format_usd(micros)} for micros in (amount_micros, 0))
    log.record(operator, Action.Kind.WRITE_OFF, f"wallet {wallet.pk}", reason, before=before, after=after)


def look_again(*, operator: User, top_up: TopUp, reason: str = "") -> None:
    reason = roles.authorise(operator, reason)
    modes.require_same_as(top_up)
    log.record(operator, Action.Kind.RECHECK, f"top-up {top_up.pk}", reason, before={}, after={})
    try:
        looking.look(top_up)
    except gateway.GatewayError as error:
        raise NoPayments(f"Nothing was booked. {error}") from error


def handle_again(*, operator: User, event: Event, reason: str = "") -> None:
    reason = roles.authorise(operator, reason)
    modes.require_usable()
    log.record(operator, Action.Kind.RECHECK, f"event {event.pk}", reason, before={}, after={})
    if not events.try_again(event, now=timezone.now()):
        event.refresh_from_db()
        raise NoPayments(f"It failed again, and will be retried. {event.fault}")
