"""A contest is made once and closed once. Either happens under its run's lock."""

from datetime import datetime

from django.db import transaction
from django.db.models.functions import Now

from agents_runtime.core.money import format_usd
from agents_runtime.core.text import printable
from marketplace import sweeps
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.contests import news, queries
from marketplace.contests.claims import Claim
from marketplace.contests.models import Contest
from marketplace.earnings import services as earnings
from marketplace.ledger import services as ledger
from marketplace.moderation import log, roles
from marketplace.moderation.models import Action
from marketplace.refusals import Conflict, Forbidden, Refusal
from marketplace.runs.models import Run

MAX_REASON_CHARS = 2_000
MAX_OPEN = 20  # for one person


@transaction.atomic
def contest(*, user: User, run: Run, side: Contest.Side = Contest.Side.BUYER, reason: str, now: datetime) -> Contest:
    accounts.lock(user)
    standing.require_unsuspended(user)
    claim = Claim(_lock(run), side)
    if not claim.exists or claim.claimant != user:
        raise Forbidden("Only a run's buyer, its guarantor or the poster of a bounty that it won can contest it.")
    _lock_wallets(claim)
    if why := claim.why_not(now=now):
        raise Conflict(why)
    if queries.waiting().filter(claimant=user).count() >= MAX_OPEN:
        raise Conflict(f"You have {MAX_OPEN} contests waiting. Wait for a decision, or withdraw one.")
    made = Contest.objects.create(run=run, side=side, claimant=user, wallet=claim.wallet, reason=_read(reason))
    claim.sales.update(is_contested=True)
    news.of_opening(made)
    return made


@transaction.atomic
def withdraw(*, contest: Contest) -> None:
    _close(_lock_while_open(contest), contest, Contest.State.WITHDRAWN)


@transaction.atomic
def uphold(
    *, operator: User, contest: Contest, reason: str, with_charges: bool = False, seen_fees_micros: int | None = None
) -> None:
    """A guarantor has nothing but charges to get back. `seen_fees_micros` is what the operator was shown."""
    reason = _authorise(operator, contest, reason)
    claim = _lock_while_open(contest)
    fees = claim.fees_micros
    charges = claim.charges_micros if with_charges or not claim.is_buyers else 0
    if seen_fees_micros not in (None, fees):
        raise Conflict(f"The fees now come to {format_usd(fees)}. Nothing was done, so look again.")
    if not (fees or charges):
        raise Conflict("This run has no fee to refund. Refund its model charges, or reject the contest.")
    earnings.refund(claim.sales)
    ledger.post(claim.refund_kind, wallet=contest.wallet, amount_micros=charges, reference=contest.reference)
    contest.answer, contest.refunded_fees_micros, contest.refunded_charges_micros = reason, fees, charges
    _close(claim, contest, Contest.State.UPHELD)
    _announce(operator, Action.Kind.UPHOLD, contest, {"fees": format_usd(fees), "charges": format_usd(charges)})


@transaction.atomic
def reject(*, operator: User, contest: Contest, reason: str) -> None:
    reason = _authorise(operator, contest, reason)
    claim = _lock_while_open(contest)
    contest.answer = reason
    _close(claim, contest, Contest.State.REJECTED)
    _announce(operator, Action.Kind.REJECT, contest, {})


def hold_back_later_sales() -> None:
    """A delivery can be bought while its run is contested."""
    for each in queries.waiting().select_related("run__wallet").filter(side=Contest.Side.BUYER):
        with sweeps.apart(each), transaction.atomic():
            if (claim := Claim.of(each)).sales.filter(is_contested=False).exists():
                _lock(each.run)
                _lock_wallets(claim)
                if queries.waiting().filter(pk=each.pk).exists():
                    claim.sales.update(is_contested=True)


def _read(typed: str) -> str:
    if not (reason := printable(typed).replace("\r\n", "\n").strip()):
        raise Refusal("Say what went wrong, so that an operator can judge it.", field="reason")
    if len(reason) > MAX_REASON_CHARS:
        raise Refusal(f"Write at most {MAX_REASON_CHARS:,} characters. This has {len(reason):,}.", field="reason")
    return reason


def _authorise(operator: User, contest: Contest, reason: str) -> str:
    if roles.is_operator(operator) and queries.has_an_interest(operator, contest):
        raise Forbidden("You are on one side of this run, so another operator must decide.")
    return roles.authorise(operator, reason, needs_reason=True)


def _lock(run: Run) -> Run:
    return Run.objects.select_for_update(no_key=True).get(pk=run.pk)


def _lock_wallets(claim: Claim) -> None:
    earnings.lock(claim.sales)  # which takes the claimant's too, in its turn, if there is any sale
    ledger.lock(claim.wallet)


def _lock_while_open(contest: Contest) -> Claim:
    _lock(contest.run)
    contest.refresh_from_db()
    if not contest.is_open:
        raise Conflict(f"This contest is already {contest.state}.")
    _lock_wallets(claim := Claim.of(contest))
    return claim


def _close(claim: Claim, contest: Contest, state: Contest.State) -> None:
    claim.sales.update(is_contested=False)
    contest.state, contest.closed_at = state, Now()
    contest.save()
    contest.refresh_from_db()


def _announce(operator: User, kind: Action.Kind, contest: Contest, refunded: dict[str, str]) -> None:
    after = {"state": contest.state, **refunded}
    log.record(operator, kind, f"{contest} of {contest.run}", contest.answer, before={"state": "open"}, after=after)
    news.of_decision(contest)
