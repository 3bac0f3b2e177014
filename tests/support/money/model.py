"""What everyone should have, by the rules in the docs. It imports nothing from the store.

A purse is a party's id. What Stripe brings or takes is not here, since the store learns of that late: see `world`.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

OUTAGES = ("provider_down", "provider_refused", "sandbox_unavailable", "platform_fault")
BY_RESULTS = ("per_success", "guaranteed")
FREE = ("free", 0, 0)


@dataclass(eq=False)
class Team:
    version_id: int
    owner: object
    price: tuple = FREE  # the pricing, the price and the cover
    royalty: tuple | None = None  # a purse, and its bps


@dataclass(frozen=True)
class Shares:
    earner: int
    bps: int
    royalty: tuple | None = None

    def of(self, micros):
        stores = micros * (10_000 - self.bps) // 10_000
        purse, bps = self.royalty or (self.earner, 0)
        royalty = (micros - stores) * bps // 10_000
        return stores, [(self.earner, micros - stores - royalty), (purse, royalty)]


@dataclass(eq=False)
class Sale:
    purse: int
    micros: int
    shares: Shares
    matures_at: datetime
    job: "Job | None"
    buys: Team | None
    is_wage: bool
    won_by: "Job | None" = None  # if it is a reward
    state: str = "waiting"

    @property
    def claimants(self):
        """The runs whose contest takes it in, and from which side."""
        return (self.job and self.job.root, "buyer"), (self.won_by, "poster")


@dataclass(eq=False)
class Job:
    """A run."""

    id: object
    user: object
    purse: int
    team: Team
    cap: int
    price: tuple
    shares: Shares
    employer: "Job | None" = None
    continues: "Job | None" = None
    on_own_key: bool = False
    is_continued: bool = False
    hires: list = field(default_factory=list)
    open_wages: dict = field(default_factory=dict)  # by question: the person, the micros and the shares
    wages: int = 0
    work: int = 0
    lost: int = 0  # set aside for calls whose worker died
    has_answer: bool = False
    has_files: bool = False
    is_stopping: bool = False
    told: tuple | None = None  # the reason and the verdict that its worker wrote
    reason: str = ""
    verdict: str = ""
    ended_at: datetime | None = None
    charged: int = 0
    fee: int = 0
    covered: int = 0
    is_bought: bool = False
    contests: dict = field(default_factory=dict)  # by side: the open one, or None

    @property
    def paid(self):
        return self.charged + self.fee + self.wages + sum(hire.paid for hire in self.hires)

    @property
    def held(self):
        return self.price[1] if self.on_own_key else self.cap

    @property
    def room(self):
        pricing, fee, cover = self.price
        hired = sum(hire.paid if hire.reason else hire.cap for hire in self.hires)
        offered = sum(micros for _, micros, _ in self.open_wages.values())
        return (cover if pricing == "guaranteed" else self.cap - fee) - (
            self.work + self.lost + self.wages + hired + offered
        )

    @property
    def root(self):
        return self.employer.root if self.employer else self

    @property
    def works_under_an_outage(self):
        """Such an employer stops its hires, and that Stop is not the buyer's."""
        above = self.employer
        return bool(above) and ((above.told or ("",))[0] in OUTAGES or above.works_under_an_outage)

    @property
    def family(self):
        return [self, *(job for hire in self.hires for job in hire.family)]

    @property
    def line(self):
        """It and the runs that it continues."""
        return [*(self.continues.line if self.continues else ()), self]


@dataclass(eq=False)
class Bounty:
    row: object
    purse: int
    reward: int
    deadline: datetime
    entries: list = field(default_factory=list)  # each a job and its stake
    is_open: bool = True


class Model:
    def __init__(self, clock):
        self.clock = clock
        self.has = Counter()  # by purse and account
        self.share_bps, self.holding_days = 8_000, 7
        self.jobs, self.sales, self.bounties = [], [], []

    def move(self, purse, micros, source, destination):
        """None is an account that the model does not keep."""
        assert micros >= 0
        self.has[purse, source] -= micros
        self.has[purse, destination] += micros

    def shares_for(self, team):
        return Shares(team.owner.party_id, self.share_bps, team.royalty)

    def owns(self, purse, team):
        return any((sale.purse, sale.buys) == (purse, team) and sale.state != "refunded" for sale in self.sales)

    def price_for(self, user, purse, team):
        return FREE if user == team.owner or self.owns(purse, team) else team.price

    def start(self, job):
        self.jobs.append(job)
        if job.employer:
            job.employer.hires.append(job)
        else:
            self.move(job.purse, job.held, "available", "held")
        self.move(job.shares.earner, job.price[2], "stake", "pledged")

    def end(self, job, reason, verdict, at):
        job.reason, job.verdict, job.ended_at, job.open_wages = reason, verdict, at, {}
        (pricing, price, cover), is_verified = job.price, verdict == "verified"
        job.charged = 0 if job.on_own_key else job.work
        if pricing == "guaranteed":
            if is_verified:
                job.fee = price - job.work
            elif reason != "stopped":
                job.charged, job.covered = 0, 0 if reason in OUTAGES else job.work
        elif pricing == "per_success":
            job.fee = price if is_verified else 0
        elif reason == "stopped" and job.works_under_an_outage:
            job.fee = 0
        elif reason not in OUTAGES and (job.has_answer or reason == "completed"):
            job.fee = 0 if pricing == "one_time" and self.owns(job.purse, job.team) else price
        self.sell(job.purse, job.fee, "held", job.shares, job, buys=job.team if pricing == "one_time" else None)
        self.move(job.purse, job.charged, "held", "model_charges")
        self.move(job.shares.earner, job.covered, "pledged", "model_charges")
        self.move(job.shares.earner, cover - job.covered, "pledged", "stake")
        assert job.paid <= job.held, "a run passed its cap"
        if not job.employer:
            self.move(job.purse, job.held - job.paid, "held", "available")

    def sell(self, purse, micros, source, shares, job=None, *, buys=None, is_wage=False):
        if micros:
            self.move(purse, micros, source, "fees")
            matures_at = self.clock() + timedelta(days=self.holding_days)
            self.sales.append(Sale(purse, micros, shares, matures_at, job, buys, is_wage))

    def mature(self, now, *, in_debt):
        for sale in self.sales:
            is_contested = any(job and job.contests.get(side) for job, side in sale.claimants)
            if sale.state == "waiting" and sale.matures_at <= now and not is_contested and sale.purse not in in_debt:
                sale.state = "matured"
                self._share_out(sale, 1)

    def refund(self, job, side, *, with_charges):
        for sale in self.sales:
            if (job, side) in sale.claimants and sale.state != "refunded":
                if sale.state == "matured":
                    self._share_out(sale, -1)
                sale.state = "refunded"
                self.move(sale.purse, sale.micros, "fees", "available")
        if side == "guarantor":
            self.move(job.shares.earner, job.covered, None, "stake")
        elif side == "buyer" and with_charges:
            self.move(job.purse, sum(each.charged for each in job.family), None, "available")

    def _share_out(self, sale, sign):
        stores, parts = sale.shares.of(sale.micros)
        self.has[sale.purse, "fees"] -= sign * sale.micros
        self.has[sale.purse, "commission"] += sign * stores
        for purse, micros in parts:
            self.has[purse, "earnings"] += sign * micros

    def winner(self, bounty):
        passed = (job for job, _ in bounty.entries if job.verdict == "verified" and job.ended_at < bounty.deadline)
        return min(passed, key=lambda job: job.ended_at, default=None)

    def close(self, bounty):
        bounty.is_open, winner = False, self.winner(bounty)
        for job, stake in bounty.entries:
            is_forfeited = winner and job.reason == "acceptance_failed"
            self.move(job.purse, stake, "escrow", "commission" if is_forfeited else "available")
            job.is_stopping = True
        if winner:
            self.sell(bounty.purse, bounty.reward, "escrow", winner.shares)
            self.sales[-1].won_by = winner
        else:
            self.move(bounty.purse, bounty.reward, "escrow", "available")
