"""How much of a creator's stake one team, and one buyer, can put at risk."""

from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from agents_runtime.core.outcome import StopReason, Verdict
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing
from marketplace.ledger.models import Currency
from marketplace.pricing import stakes
from marketplace.runs.bills import NOBODYS_DOING
from marketplace.runs.models import Run

MAX_AT_ONCE = 20  # of one team
MAX_FAILURES_ON_A_TEAM = 3
MAX_FAILURES = 10  # on all teams together
WINDOW = timedelta(days=30)

_LIVE = Q(ended_at=None)
_PAID_BY_THE_STAKE = (
    ~_LIVE
    & Q(spent_micros__gt=0)
    & ~Q(verdict=Verdict.VERIFIED.value)
    & ~Q(stop_reason__in=[reason.value for reason in (StopReason.STOPPED, *NOBODYS_DOING)])
)


def why_unavailable(listing: Listing, cover_micros: int, *, user: User | None, party_id: int | None) -> str:
    """Empty if one more run can be guaranteed. To rely on it, hold the locks of the user and of both wallets."""
    live = Run.objects.filter(_LIVE, guarantor__isnull=False, version__listing=listing)
    if not stakes.can_back(listing, cover_micros) or live.count() >= MAX_AT_ONCE:
        return "This team's creator cannot guarantee another run just now. Try again later."
    if user is None:
        return ""
    # A live run may yet fail. Counting by wallet too keeps an organisation from taking turns.
    at_risk = _LIVE | (_PAID_BY_THE_STAKE & Q(ended_at__gt=timezone.now() - WINDOW))
    theirs = Run.objects.filter(Q(owner=user) | Q(wallet__party=party_id), at_risk, guarantor__isnull=False)
    counts = theirs.aggregate(all=Count("pk"), here=Count("pk", filter=Q(version__listing=listing)))
    for count, most, where in (
        (counts["here"], MAX_FAILURES_ON_A_TEAM, "on one team"),
        (counts["all"], MAX_FAILURES, "on all teams"),
    ):
        if count >= most:
            return (
                f"A buyer may have {most} guaranteed runs {where} that are under way or have failed in the last "
                f"{WINDOW.days} days, and you have reached that. Wait, or choose a team that is priced another way."
            )
    return ""


def at_risk_or_lost(creator: User) -> QuerySet[Run]:
    """The runs that their stake backs now, and those that it has paid for. Newest first."""
    backed = Run.objects.filter(guarantor__party=creator.party_id, guarantor__currency=Currency.in_use())
    return backed.filter(_LIVE | _PAID_BY_THE_STAKE).order_by("-created_at")
