"""What one side of a run could have back, and until when."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Max, QuerySet, Sum

from marketplace.accounts.models import User
from marketplace.bounties.models import Bounty
from marketplace.contests.models import Contest
from marketplace.earnings.models import Sale
from marketplace.ledger.kinds import TransferKind
from marketplace.ledger.models import Transfer, Wallet
from marketplace.organisations.models import Organisation
from marketplace.runs.models import Run
from marketplace.runs.queries import hired_under

WINDOW = timedelta(days=14)


@dataclass(frozen=True)
class Claim:
    run: Run
    side: Contest.Side

    @classmethod
    def of(cls, contest: Contest) -> "Claim":
        return cls(contest.run, Contest.Side(contest.side))

    @property
    def is_buyers(self) -> bool:
        return self.side is Contest.Side.BUYER

    @cached_property
    def bounty(self) -> Bounty | None:
        return Bounty.objects.filter(winner__run=self.run).first() if self.side is Contest.Side.POSTER else None

    @property
    def exists(self) -> bool:
        return bool(self.is_buyers or self.bounty or (self.side is Contest.Side.GUARANTOR and self.run.guarantor_id))

    @property
    def wallet(self) -> Wallet:
        wallet = self.bounty.wallet if self.bounty else self.run.wallet if self.is_buyers else self.run.guarantor
        assert wallet, "the run has no such side"
        return wallet

    @property
    def claimant(self) -> User:
        return self.run.owner if self.is_buyers else User.objects.get(party=self.wallet.party_id)

    @property
    def contest(self) -> Contest | None:
        return self.run.contests.filter(side=self.side).first()

    @cached_property
    def runs(self) -> list[Run]:
        """A buyer's claim takes in the runs that theirs hired, however deep."""
        return [self.run, *(hired_under(self.run) if self.is_buyers else ())]

    @property
    def sales(self) -> QuerySet[Sale]:
        """Those that were refunded too."""
        if self.bounty:
            return Sale.objects.filter(pk=self.bounty.sale_id or 0)
        if not self.is_buyers:
            return Sale.objects.none()
        return self.wallet.purchases.filter(subject__in=[run.reference for run in self.runs])

    @property
    def fees_micros(self) -> int:
        return _total(self.sales.filter(refunded_at=None))

    @property
    def charges_micros(self) -> int:
        """What this side paid for model calls."""
        if self.bounty:
            return 0
        kind = TransferKind.CHARGE if self.is_buyers else TransferKind.COVER
        return _total(Transfer.objects.filter(kind=kind, reference__in=[run.reference for run in self.runs]))

    @property
    def refund_kind(self) -> TransferKind:
        return TransferKind.CHARGE_REFUND if self.is_buyers else TransferKind.COVER_REFUND

    @property
    def deadline(self) -> datetime | None:
        """Buying a delivery starts the time afresh, since only then can its code be read."""
        if self.run.ended_at is None:
            return None
        bought_at = self.sales.filter(kind=Sale.Kind.DELIVERY).aggregate(at=Max("created_at"))["at"]
        return max(self.run.ended_at, bought_at or self.run.ended_at) + WINDOW

    def why_not(self, *, now: datetime) -> str:
        """Empty if it can be made."""
        if self.is_buyers and self.run.hired_by_id:
            return "Another run hired this one. Contest that run, which covers all that it hired."
        if self.contest:
            return "A run can be contested only once."
        if (deadline := self.deadline) is None:
            return "A run can be contested once it has ended."
        if not (self.fees_micros or self.charges_micros):
            return "This run cost you nothing, so there is nothing to refund."
        if now > deadline:
            return f"The {WINDOW.days} days in which this run could be contested are over."
        if Organisation.objects.filter(party=self.wallet.party_id).exclude(closed_at=None).exists():
            return "The organisation that paid for this run is closed, so it cannot be refunded."
        return ""


def _total(rows: QuerySet[Sale] | QuerySet[Transfer]) -> int:
    return int(rows.aggregate(total=Sum("amount_micros", default=0))["total"])
