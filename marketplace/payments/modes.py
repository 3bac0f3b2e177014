"""Test money and real money must never share a ledger."""

from marketplace import gateway
from marketplace.gateway import Mode
from marketplace.ledger.models import Currency
from marketplace.payments.models import TopUp
from marketplace.refusals import Conflict, NoPayments

_MAY_HOLD_MONEY = (TopUp.State.OPEN, TopUp.State.PENDING, TopUp.State.PAID, TopUp.State.MISMATCHED)


def clash() -> str:
    """Why this Stripe key cannot be used with this database, for the operator. Empty if it can."""
    mode = gateway.mode()
    if mode == Mode.OFF or Currency.in_use() != Currency.USD:
        return ""
    if not TopUp.objects.filter(wallet__currency=Currency.USD, state__in=_MAY_HOLD_MONEY).exclude(mode=mode).exists():
        return ""
    if mode == Mode.LIVE:
        return (
            "STRIPE_SECRET_KEY is a live key, but this database holds credit that came in through a test key, and it "
            "could be spent or paid out as real money. Go live on an empty database, or put the test key back."
        )
    return (
        "STRIPE_SECRET_KEY is a test key, but this database holds real money, and anyone could add to it with a test "
        "card. Put the live key back, and test on another database."
    )


def require_usable() -> None:
    if gateway.mode() == Mode.OFF or clash():
        raise NoPayments("This store is not taking payments. Its operator can see why.")


def require_same_as(top_up: TopUp) -> None:
    require_usable()
    if top_up.mode != gateway.mode():
        raise Conflict("This top-up went through a Stripe account that the store no longer uses.")
