"""Whose wallet a run spends from, and how much of an organisation's a member may spend."""

from django.db.models import Case, F, Sum, When
from django.utils import timezone

from agents_runtime.core.money import format_usd
from marketplace.accounts.models import User
from marketplace.ledger import services as ledger
from marketplace.ledger.models import Wallet
from marketplace.organisations.models import Organisation
from marketplace.refusals import Forbidden, ShortWallet
from marketplace.runs.models import Run


def wallet_for(user: User, organisation: Organisation | None) -> Wallet:
    return ledger.wallet_of((organisation or user).party)


def organisation_of(run: Run) -> Organisation | None:
    return Organisation.objects.filter(party__wallets=run.wallet_id).first()


def spent_this_month(user: User, organisation: Organisation) -> int:
    """By the UTC month of launch. A live run counts as its whole cap, so no number of them can pass the limit."""
    first = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    runs = Run.objects.filter(owner=user, wallet__party=organisation.party_id, created_at__gte=first, hired_by=None)
    at_most = Case(When(ended_at=None, then=F("cap_micros")), default=F("paid_micros"))
    return int(runs.aggregate(total=Sum(at_most, default=0))["total"])


def require_allowance(user: User, organisation: Organisation, cap_micros: int) -> None:
    """The caller holds the wallet's lock. The membership's lock makes a removal wait, so that it finds this run."""
    membership = user.memberships.select_for_update(no_key=True).filter(organisation=organisation).first()
    if membership is None:
        raise Forbidden("You are not a member of the organisation that would pay.", field="organisation")
    if (limit := membership.monthly_limit_micros) is None:
        return
    if cap_micros > (left := max(0, limit - spent_this_month(user, organisation))):
        raise ShortWallet(
            f"The cap is {format_usd(cap_micros)}, and {format_usd(left)} is left of your monthly limit of "
            f"{format_usd(limit)} in {organisation}. Lower the cap, or ask an owner to raise the limit.",
            field="cap_micros",
        )
