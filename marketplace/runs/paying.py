"""Whose wallet a run spends from, and how much of an organisation's a member may spend."""

from django.db.models import BigIntegerField, Case, CharField, F, Sum, Value, When
from django.db.models.functions import Concat
from django.utils import timezone

from agents_runtime.core.money import format_usd
from marketplace.accounts.models import User
from marketplace.earnings.models import Sale
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Wallet
from marketplace.organisations.models import Organisation
from marketplace.refusals import Forbidden, ShortWallet
from marketplace.runs.models import REFERENCE_PREFIX, Run


def wallet_for(user: User, organisation: Organisation | None) -> Wallet:
    return ledger.wallet_of((organisation or user).party)


def organisation_of(run: Run) -> Organisation | None:
    return Organisation.objects.filter(party__wallets=run.wallet_id).first()


def spent_this_month(user: User, organisation: Organisation) -> int:
    """By the UTC month of launch or purchase. A live run counts as its whole hold, so none can pass the limit."""
    first = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    runs = Run.objects.filter(owner=user, wallet__party=organisation.party_id, created_at__gte=first, hired_by=None)
    held = F("cap_micros") - F("unheld_micros")
    at_most = Case(When(ended_at=None, then=held), default=F("paid_micros"), output_field=BigIntegerField())
    references = user.runs.values(name=Concat(Value(REFERENCE_PREFIX), "pk", output_field=CharField()))
    sales = Sale.objects.filter(kind=Sale.Kind.DELIVERY, wallet__party=organisation.party_id, created_at__gte=first)
    bought = sales.filter(subject__in=references).aggregate(total=Sum("amount_micros", default=0))["total"]
    return int(runs.aggregate(total=Sum(at_most, default=0))["total"] + bought)


def require_allowance(user: User, organisation: Organisation, cap_micros: int, *, called: str = "The cap is") -> None:
    if short := _shortfall(user, organisation, cap_micros):
        remedy = "Lower the cap, or ask an owner to raise the limit."
        raise ShortWallet(f"{called} {format_usd(cap_micros)}, and {short}. {remedy}", field="cap_micros")


def require_allowance_to_buy(user: User, organisation: Organisation, price_micros: int) -> None:
    if short := _shortfall(user, organisation, price_micros):
        raise ShortWallet(f"The price is {format_usd(price_micros)}, and {short}. Ask an owner to raise the limit.")


def _shortfall(user: User, organisation: Organisation, micros: int) -> str:
    """The caller holds the wallet's lock. The membership's lock makes a removal wait, so that it finds this run."""
    membership = user.memberships.select_for_update(no_key=True).filter(organisation=organisation).first()
    if membership is None:
        raise Forbidden("You are not a member of the organisation that would pay.", field="organisation")
    if (limit := membership.monthly_limit_micros) is None:
        return ""
    if micros <= (left := max(0, limit - spent_this_month(user, organisation))):
        return ""
    return f"{format_usd(left)} is left of your monthly limit of {format_usd(limit)} in {organisation}"
