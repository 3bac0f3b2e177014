from django.db.models import F, Q, QuerySet, Sum

from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.accounts.models import Party
from marketplace.earnings import queries as earnings
from marketplace.ledger.kinds import AccountKind
from marketplace.ledger.models import Currency, Wallet
from marketplace.ledger.queries import amount_in
from marketplace.payouts.models import ConnectedAccount, Errand, Payout

State = Errand.State


def accounts_in_use() -> QuerySet[ConnectedAccount]:
    """Every call to Stripe starts here, so nothing begun with play money or with another key is ever sent."""
    return ConnectedAccount.objects.filter(mode=gateway.mode(), wallet__currency=Currency.in_use())


def account_of(wallet: Wallet) -> ConnectedAccount | None:
    return accounts_in_use().filter(wallet=wallet).exclude(stripe_id="").first()


def payouts_in_use() -> QuerySet[Payout]:
    return Payout.objects.filter(account__in=accounts_in_use()).select_related("account__wallet")


def payouts_of(wallet: Wallet) -> QuerySet[Payout]:
    """Latest first."""
    return with_reversed_micros(Payout.objects.filter(account__wallet=wallet)).order_by("-created_at")


def with_reversed_micros(payouts: QuerySet[Payout]) -> QuerySet[Payout]:
    done = Q(reversals__state=State.DONE)
    return payouts.annotate(reversed_micros=Sum("reversals__amount_micros", filter=done, default=0))


def paid_out_micros(wallet: Wallet) -> int:
    """Less what was reversed."""
    net = Sum(F("amount_micros") - F("reversed_micros"), default=0)
    return int(payouts_of(wallet).filter(state=State.DONE).aggregate(net=net)["net"])


def obstacles_to_leaving(party: Party) -> list[str]:
    """Play money is never one."""
    if not (wallet := party.wallets.filter(currency=Currency.USD).first()):
        return []
    found, earned = [], amount_in(wallet, AccountKind.EARNINGS)
    if earned > 0:
        found.append(f"You have {format_usd(earned)} of earnings. Pay them out, or move them to your wallet.")
    if earned < 0:
        found.append(f"You owe {format_usd(-earned)} of refunded earnings. Repay it on the Earnings page.")
    if maturing := earnings.maturing_micros(wallet):
        found.append(f"You have {format_usd(maturing)} still maturing. Wait for the dates on the Earnings page.")
    if on_its_way := amount_in(wallet, AccountKind.PAYING_OUT):
        found.append(f"A payout of {format_usd(on_its_way)} is under way. Wait until Stripe has confirmed it.")
    return found
