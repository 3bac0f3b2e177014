"""Who owes what when a run has ended."""

from dataclasses import dataclass

from django.db.models import Q, Sum

from agents_runtime.core.events import RunEnded
from agents_runtime.core.hiring import OUTAGES
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason, Verdict
from marketplace.catalog.models import Pricing
from marketplace.earnings import services as earnings
from marketplace.earnings.models import Sale
from marketplace.runs.models import Run
from marketplace.runs.queries import with_employers

NOBODYS_DOING = OUTAGES


@dataclass(frozen=True)
class Bill:
    work_micros: int = 0  # the buyer's, for calls
    fee_micros: int = 0  # the buyer's, to be shared out
    covered_micros: int = 0  # the guarantor's
    absorbed_micros: int = 0  # the platform's
    hired_micros: int = 0  # the buyer's, which hired teams and people have already been paid
    own_key_micros: int = 0  # at the listed rates; the provider bills the buyer, so none of it is in the ledger

    @property
    def paid_micros(self) -> int:
        return self.work_micros + self.fee_micros + self.hired_micros


def due(run: Run) -> Bill:
    """The caller holds the wallet's lock, so that a team is not bought twice."""
    return _bill(run, owes_fee=_owes_fee(run))


def as_settled(run: Run) -> Bill:
    """A takedown or a purchase since then changes what would be due now, but not what was."""
    return _bill(run, owes_fee=_has_earned(run) and run.paid_micros > _bill(run, owes_fee=False).paid_micros)


def bought_afterwards(run: Run) -> Sale | None:
    """A withheld delivery's price, which is no part of the bill that ended the run."""
    return Sale.objects.filter(subject=run.reference, kind=Sale.Kind.DELIVERY).first()


def why_no_fee(run: Run) -> str:
    """Of a run that has ended. Empty if it paid a fee, or never had one."""
    if not run.fee_micros or (_has_earned(run) and (run.guarantor_id or as_settled(run).fee_micros)):
        return ""
    if _met_an_outage(run) or _was_dismissed_in_an_outage(run):
        return "the store or the model's provider was at fault"
    if Pricing(run.pricing).is_for_results:
        return (
            "the run was stopped before it was verified"
            if run.stop_reason == StopReason.STOPPED
            else "the work was not verified"
        )
    if not _has_earned(run):
        return "the team did no work"
    is_taken_down = run.stop_reason == StopReason.STOPPED and run.version.listing.taken_down_at
    return (
        "the store took the team down"
        if is_taken_down or run.pricing != Pricing.ONE_TIME
        else "another run had bought the team"
    )


def _bill(run: Run, *, owes_fee: bool) -> Bill:
    absorbed, own = run.calls.aggregate(
        absorbed=Sum("absorbed_micros", default=0, filter=Q(on_own_key=False)),
        own=Sum("charged_micros", default=0, filter=Q(on_own_key=True)),
    ).values()
    work = run.calls_micros - own
    if run.pricing != Pricing.GUARANTEED:
        fee = run.fee_micros if owes_fee else 0
        return Bill(work, fee, absorbed_micros=absorbed, hired_micros=run.hired_micros, own_key_micros=own)
    if run.verdict == Verdict.VERIFIED:
        return Bill(work, run.fee_micros - work, absorbed_micros=absorbed)
    if run.stop_reason == StopReason.STOPPED:  # or anybody could drain a stake for free
        return Bill(work, absorbed_micros=absorbed)
    if run.stop_reason in NOBODYS_DOING:
        return Bill(absorbed_micros=absorbed + work)
    return Bill(covered_micros=work, absorbed_micros=absorbed)


def _owes_fee(run: Run) -> bool:
    if not (run.fee_micros and _has_earned(run)) or _was_dismissed_in_an_outage(run):
        return False
    listing = run.version.listing
    if run.stop_reason == StopReason.STOPPED and listing.taken_down_at:
        return False
    return not (run.pricing == Pricing.ONE_TIME and earnings.owns(run.wallet, listing))


def _has_earned(run: Run) -> bool:
    if Pricing(run.pricing).is_for_results:
        return run.verdict == Verdict.VERIFIED
    did_work = run.stop_reason == StopReason.COMPLETED or run.calls.filter(outcome="answered").exists()
    return did_work and not _met_an_outage(run)


def _met_an_outage(run: Run) -> bool:
    """A buyer can have their own key refused at will, so that is as if they had stopped the run."""
    is_their_key = bool(run.own_key_url) and run.stop_reason == StopReason.PROVIDER_REFUSED
    return run.stop_reason in NOBODYS_DOING and not is_their_key


def _was_dismissed_in_an_outage(run: Run) -> bool:
    """An outage that ends an employer stops its hires, and that Stop is not the buyer's."""
    if run.stop_reason != StopReason.STOPPED:
        return False
    return any(_why_it_ends(employer) in NOBODYS_DOING for employer in with_employers(run)[1:])


def _why_it_ends(employer: Run) -> str:
    ending = Entry.model_validate_json(employer.put_off_ending).event if employer.put_off_ending else None
    return ending.stop_reason if isinstance(ending, RunEnded) else employer.stop_reason
