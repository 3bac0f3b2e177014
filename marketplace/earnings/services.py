"""A sale is paid, then matures, and can be refunded before or after that. Each step happens once."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from marketplace import sweeps
from marketplace.catalog.models import Listing
from marketplace.earnings.models import Policy, Sale, Share
from marketplace.earnings.splits import Split
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account, Wallet

MATURE_AT_ONCE = 500
LONGEST_WAIT_FOR_A_DEBT = timedelta(days=60)

PAID_BY = {
    Sale.Kind.RUN: TransferKind.FEE,
    Sale.Kind.ONE_TIME: TransferKind.FEE,
    Sale.Kind.WAGE: TransferKind.FEE,
    Sale.Kind.DELIVERY: TransferKind.PURCHASE,
    Sale.Kind.BOUNTY: TransferKind.REWARD,
}


@transaction.atomic
def sell(
    kind: Sale.Kind,
    *,
    wallet: Wallet,
    amount_micros: int,
    split: Split,
    subject: str,
    listing: Listing | None,
    part: str = "",
) -> Sale:
    """Once for each kind, subject and part."""
    ledger.lock(wallet)
    key = f"{subject}:{kind}:{part}"
    if earlier := Sale.objects.filter(key=key).first():
        return earlier
    matures_at = timezone.now() + timedelta(days=Policy.current().holding_days)
    sale = Sale.objects.create(
        key=key,
        subject=subject,
        kind=kind,
        wallet=wallet,
        listing=listing,
        amount_micros=amount_micros,
        matures_at=matures_at,
    )
    Share.objects.bulk_create(
        Share(sale=sale, wallet=ledger.counterpart(wallet, party_id), role=role, amount_micros=micros)
        for party_id, role, micros in split.divide(amount_micros)
    )
    ledger.post(PAID_BY[kind], wallet=wallet, amount_micros=amount_micros, reference=sale.reference)
    return sale


def owns(wallet: Wallet, listing: Listing) -> bool:
    return wallet.purchases.filter(kind=Sale.Kind.ONE_TIME, listing=listing, refunded_at=None).exists()


def mature(*, now: datetime) -> None:
    """Each in its own transaction, so that no wallet stays locked for long."""
    for sale in _due(now).order_by("matures_at")[:MATURE_AT_ONCE]:
        with sweeps.apart(sale):
            _mature(sale, now)


@transaction.atomic
def refund(sales: QuerySet[Sale]) -> None:
    """Takes back every share, even if that leaves its earner in debt."""
    lock(sales)
    for sale in sales.filter(refunded_at=None).order_by("pk"):
        if sale.matured_at:
            _share_out(sale, undo=True)
        ledger.post(
            TransferKind.FEE_REFUND, wallet=sale.wallet, amount_micros=sale.amount_micros, reference=sale.reference
        )
        Sale.objects.filter(pk=sale.pk).update(refunded_at=timezone.now())


def lock(sales: QuerySet[Sale]) -> None:
    """A sale changes only while the wallets of its payer and its earners are locked."""
    earners = Share.objects.filter(sale__in=sales).values("wallet")
    ledger.lock_in_order(*Wallet.objects.filter(Q(pk__in=sales.values("wallet")) | Q(pk__in=earners)))


def commission_micros(sale: Sale) -> int:
    return sale.amount_micros - sum(share.amount_micros for share in sale.shares.all())


def _due(now: datetime) -> QuerySet[Sale]:
    """A payer's debt holds their fees back, since a stolen card could otherwise be spent on the thief's own team."""
    owes = Exists(Account.objects.filter(wallet=OuterRef("wallet"), kind=AccountKind.AVAILABLE, balance_micros__lt=0))
    waited = Q(matures_at__lte=now - LONGEST_WAIT_FOR_A_DEBT)
    unsettled = Sale.objects.filter(matured_at=None, refunded_at=None, is_contested=False)
    return unsettled.filter(~Q(owes) | waited, matures_at__lte=now)


@transaction.atomic
def _mature(sale: Sale, now: datetime) -> None:
    lock(Sale.objects.filter(pk=sale.pk))
    if _due(now).filter(pk=sale.pk).update(matured_at=now):
        _share_out(sale)


def _share_out(sale: Sale, *, undo: bool = False) -> None:
    earning = TransferKind.EARNING_UNDONE if undo else TransferKind.EARNING
    for share in sale.shares.all():
        source, target = (share.wallet, sale.wallet) if undo else (sale.wallet, share.wallet)
        ledger.post(earning, wallet=source, to=target, amount_micros=share.amount_micros, reference=share.reference)
    commission = TransferKind.COMMISSION_UNDONE if undo else TransferKind.COMMISSION
    ledger.post(commission, wallet=sale.wallet, amount_micros=commission_micros(sale), reference=sale.reference)
