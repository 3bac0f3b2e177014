from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from marketplace.accounts.models import Party, User
from marketplace.catalog.queries import is_insider
from marketplace.contests.claims import Claim
from marketplace.contests.models import Contest
from marketplace.earnings.models import Share
from marketplace.ledger.models import Wallet
from marketplace.runs.bills import NOBODYS_DOING
from marketplace.runs.models import Run
from marketplace.runs.queries import with_employers


def waiting() -> QuerySet[Contest]:
    return Contest.objects.filter(state=Contest.State.OPEN)


def for_operators() -> QuerySet[Contest]:
    """The open ones, oldest first; then the rest, latest first."""
    rows = Contest.objects.select_related("run__version__listing", "claimant__profile", "wallet")
    return rows.order_by(F("closed_at").desc(nulls_first=True), "pk")


def guarantees_paid_by(wallet: Wallet) -> QuerySet[Run]:
    """The failed runs that its stake paid for, latest first, each with its `contest_state`."""
    own = Contest.objects.filter(run=OuterRef("pk"), side=Contest.Side.GUARANTOR)
    failed = wallet.guaranteed_runs.filter(spent_micros__gt=0, paid_micros=0).exclude(ended_at=None)
    paid = failed.exclude(stop_reason__in=NOBODYS_DOING).select_related("version__listing")
    return paid.annotate(contest_state=Subquery(own.values("state"))).order_by("-ended_at")


def earners(claim: Claim) -> QuerySet[User]:
    return User.objects.filter(party__in=Share.objects.filter(sale__in=claim.sales).values("wallet__party"))


def has_an_interest(user: User, contest: Contest) -> bool:
    """On either side, whichever of them made the claim."""
    whole = Claim(with_employers(contest.run)[-1], Contest.Side.BUYER)
    return (
        user.pk in (contest.run.owner_id, contest.claimant_id)
        or user.memberships.filter(organisation__party=contest.run.wallet.party_id).exists()
        or earners(whole).filter(pk=user.pk).exists()
        or earners(Claim.of(contest)).filter(pk=user.pk).exists()
        or any(is_insider(user, run.version.listing) or run.version.listing.owner_id == user.pk for run in whole.runs)
    )


def obstacles_to_leaving(party: Party) -> list[str]:
    if not (count := waiting().filter(Q(wallet__party=party) | Q(claimant__party=party)).count()):
        return []
    return [f"Contested runs are waiting for a decision ({count:,}). Wait for it, or have the contests withdrawn."]
