from django.db.models import Q, QuerySet, Sum

from marketplace.accounts.models import User
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.ledger.models import Account, Currency, Transfer, Wallet
from marketplace.organisations.queries import owned_by
from marketplace.payments.models import Dispute, Refund, TopUp

_TOTALS = {
    "Paid in": (TransferKind.TOP_UP, ""),
    "Refunded": (TransferKind.TOP_UP_REFUND, TransferKind.TOP_UP_REFUND_FAILED),
    "Disputed": (TransferKind.DISPUTE, TransferKind.DISPUTE_ENDED),
    "Written off": (TransferKind.WRITE_OFF, TransferKind.WRITE_OFF_RECOVERED),
}


def everyones() -> QuerySet[TopUp]:
    """Newest first."""
    in_use = TopUp.objects.filter(wallet__currency=Currency.in_use())
    return in_use.select_related("wallet").prefetch_related("refunds", "disputes").order_by("-created_at", "pk")


def top_ups_of(wallet: Wallet) -> QuerySet[TopUp]:
    return everyones().filter(wallet=wallet)


def open_to(user: User) -> QuerySet[TopUp]:
    """Their own, and those of the organisations that they own."""
    return everyones().filter(Q(wallet__party=user.party_id) | Q(wallet__party__in=owned_by(user).values("party")))


def in_trouble() -> QuerySet[TopUp]:
    disputed = Dispute.objects.exclude(status__in=Dispute.CLOSED).values("top_up")
    unanswered = Refund.objects.filter(state=Refund.State.REQUESTED).values("top_up")
    is_ownerless = Q(wallet__party__in=User.objects.filter(is_active=False).values("party"))
    is_ownerless |= Q(wallet__party__organisation__closed_at__isnull=False)
    in_credit = Account.objects.filter(kind=AccountKind.AVAILABLE, balance_micros__gt=0).values("wallet")
    is_stranded = is_ownerless & Q(wallet__in=in_credit)  # money came back after its owner had left
    return everyones().filter(
        ~Q(fault="") | Q(state=TopUp.State.MISMATCHED) | Q(pk__in=disputed) | Q(pk__in=unanswered) | is_stranded
    )


def totals() -> dict[str, int]:
    """Over all wallets and all time, each less what was undone."""
    moved = Transfer.objects.filter(source__wallet__currency=Currency.in_use())
    kinds = [kind for pair in _TOTALS.values() for kind in pair if kind]
    sums = dict(moved.filter(kind__in=kinds).values_list("kind").annotate(total=Sum("amount_micros")))
    return {name: int(sums.get(done, 0) - sums.get(undone, 0)) for name, (done, undone) in _TOTALS.items()}
