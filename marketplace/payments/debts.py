"""A wallet below zero, after money that it had spent was taken back at Stripe."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from agents_runtime.core.money import format_usd
from marketplace.ledger import queries
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account, Currency, Wallet
from marketplace.payments.models import WriteOff
from marketplace.refusals import Conflict

_MAY_COME_BACK = (AccountKind.HELD, AccountKind.ESCROW, AccountKind.PLEDGED, AccountKind.STAKE)


def largest_first() -> QuerySet[Account]:
    owing = Account.objects.filter(kind=AccountKind.AVAILABLE, balance_micros__lt=0, wallet__currency=Currency.in_use())
    return owing.select_related("wallet").order_by("balance_micros", "pk")


@transaction.atomic
def write_off(*, wallet: Wallet, amount_micros: int) -> None:
    """`amount_micros` is the debt as the operator saw it."""
    ledger.lock(wallet)
    if (debt := -queries.amount_in(wallet, AccountKind.AVAILABLE)) <= 0:
        raise Conflict("That wallet owes nothing now.")
    if debt != amount_micros:
        raise Conflict(f"The debt is now {format_usd(debt)}. Look again before you write it off.")
    if aside := sum(queries.amount_in(wallet, kind) for kind in _MAY_COME_BACK):
        raise Conflict(
            f"That wallet has {format_usd(aside)} set aside for runs, bounties or guarantees, which may yet pay the "
            "debt. Write it off once that has been spent or returned."
        )
    if (earned := queries.amount_in(wallet, AccountKind.EARNINGS)) > 0:
        raise Conflict(
            f"Its owner has {format_usd(earned)} of earnings, which only this debt keeps them from paying out. Write "
            "off what is left once they have moved those to the wallet."
        )
    _record(wallet, debt)


def recover(wallet: Wallet, *, returned_micros: int, taken_at: datetime) -> None:
    """Money that comes back first repays what was written off while it was away. The caller holds the lock."""
    totals = wallet.write_offs.aggregate(
        meanwhile=Sum("amount_micros", filter=Q(created_at__gte=taken_at, amount_micros__gt=0), default=0),
        unrecovered=Sum("amount_micros", default=0),
    )
    if (micros := min(returned_micros, totals["meanwhile"], totals["unrecovered"])) > 0:
        _record(wallet, -micros)


def kind_of(write_off: WriteOff) -> TransferKind:
    return TransferKind.WRITE_OFF if write_off.amount_micros > 0 else TransferKind.WRITE_OFF_RECOVERED


def _record(wallet: Wallet, micros: int) -> None:
    row = wallet.write_offs.create(amount_micros=micros)
    ledger.post(kind_of(row), wallet=wallet, amount_micros=abs(micros), reference=row.reference)
