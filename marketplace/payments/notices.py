"""The low-balance notice. What runs hold counts as unspent, or every launch could cross the threshold and back."""

from dataclasses import dataclass

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Coalesce

from agents_runtime.core.money import format_usd
from marketplace import sweeps
from marketplace.accounts import mail, standing
from marketplace.accounts.models import User
from marketplace.ledger.kinds import AccountKind
from marketplace.ledger.models import Account, Currency, Wallet
from marketplace.ledger.queries import Balance
from marketplace.organisations.models import Membership, Organisation
from marketplace.payments.models import LowBalanceNotice

BATCH = 20
MAX_FAILURES = 5

_UNSPENT = (AccountKind.AVAILABLE, AccountKind.HELD)


@dataclass(frozen=True)
class WatchedBalance(Balance):
    threshold_micros: int

    @property
    def is_low(self) -> bool:
        return bool(self.threshold_micros) and self.available_micros + self.held_micros < self.threshold_micros

    @property
    def debt_micros(self) -> int:
        return max(0, -self.available_micros)


def balance_of(party_id: int) -> WatchedBalance:
    """Of the wallet that they spend from, in one query: every page shows it."""
    amounts = (Sum("accounts__balance_micros", filter=Q(accounts__kind=kind), default=0) for kind in _UNSPENT)
    wallet = Wallet.objects.filter(party=party_id, currency=Currency.in_use())
    rows = wallet.values_list("notice__threshold_micros").annotate(available=next(amounts), held=next(amounts))
    threshold, available, held = next(iter(rows), (0, 0, 0))
    return WatchedBalance(int(available), int(held), threshold or 0)


def set_threshold(*, wallet: Wallet, threshold_micros: int) -> None:
    """Zero turns the notice off. A balance that is low already has crossed nothing, and sends no mail."""
    if not threshold_micros:
        LowBalanceNotice.objects.filter(wallet=wallet).delete()
        return
    now = balance_of(wallet.party_id)
    is_told = WatchedBalance(now.available_micros, now.held_micros, threshold_micros).is_low
    fields = {"threshold_micros": threshold_micros, "is_told": is_told, "failures": 0}
    LowBalanceNotice.objects.update_or_create(wallet=wallet, defaults=fields)


def send_due() -> None:
    """Each is marked before it is sent, so no second worker can send it too."""
    watched = LowBalanceNotice.objects.filter(wallet__currency=Currency.in_use())
    recovered = watched.filter(threshold_micros__lte=_unspent_micros())
    recovered.exclude(is_told=False, failures=0).update(is_told=False, failures=0)
    due = watched.filter(threshold_micros__gt=_unspent_micros(), is_told=False, failures__lt=MAX_FAILURES)
    for notice in due.select_related("wallet").order_by("failures", "pk")[:BATCH]:
        row = LowBalanceNotice.objects.filter(pk=notice.pk)
        with sweeps.apart(notice):
            if row.filter(is_told=False).update(is_told=True) and not _tell(notice):
                row.update(is_told=False, failures=F("failures") + 1)
                return  # a dead server would make each of the others wait too


def _unspent_micros() -> Coalesce:
    accounts = Account.objects.filter(wallet=OuterRef("wallet"), kind__in=_UNSPENT)
    return Coalesce(Subquery(accounts.values("wallet").annotate(total=Sum("balance_micros")).values("total")), 0)


def _tell(notice: LowBalanceNotice) -> bool:
    """False if there was someone to tell, and nobody could be."""
    party_id = notice.wallet.party_id
    if organisation := Organisation.objects.filter(party=party_id).first():
        owners = User.objects.filter(memberships__organisation=organisation, memberships__role=Membership.Role.OWNER)
        whose, path = "Your organisation's wallet", f"/organisations/{organisation.pk}/wallet"
    else:
        owners, whose, path = User.objects.filter(party=party_id), "Your wallet", "/wallet"
    where = f"at {settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else f"at {path} on AgentStore"
    body = (
        f"{whose} has fallen below {format_usd(notice.threshold_micros)}. A run cannot start unless the wallet "
        f"covers its cap.\n\nAdd credit, or change this notice, {where}\n"
    )
    addresses = [owner.email for owner in owners if standing.is_verified(owner)]
    sent = [mail.send(EmailMessage(f"{whose} is running low", body, to=[address])) for address in addresses]
    return any(sent) or not addresses
