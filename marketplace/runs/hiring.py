"""Finds the team that a run wants to hire, and starts it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q

from agents_runtime.core import hiring
from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.hiring import Candidate, Job
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason
from agents_runtime.engine import hires, history
from agents_runtime.engine.order import Order
from agents_runtime.steps.skills import SKILLS
from marketplace import database, sweeps
from marketplace.catalog import browsing
from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Pricing, Version
from marketplace.refusals import NoModel
from marketplace.runs import equipping, family, leases, queries, services
from marketplace.runs.journal import lost_with_the_database
from marketplace.runs.models import Hire, Run
from marketplace.runs.orders import order_of


@dataclass(frozen=True)
class Agency:
    """The engine's Hiring, for one run."""

    employer: Run
    pays_wages = True

    async def choose(self, job: Job) -> Candidate:
        with lost_with_the_database():
            return await database.call(choose, self.employer, job)

    async def engage(self, offer: Entry) -> None:
        with lost_with_the_database():
            await database.call(engage, self.employer, offer)


def agency_of(run: Run) -> Agency | None:
    return Agency(run) if run.version.team.pays_others and run.pricing != Pricing.GUARANTEED else None


def choose(employer: Run, job: Job) -> Candidate:
    """The first candidate whose launch would be accepted. Raises BadInput, or EndRun if the store has no model."""
    family.require_room(employer)
    employers = [each.version.listing_id for each in queries.with_employers(employer)]
    objections = []
    for version in _candidates(employer, job):
        try:
            hires.require_no_cycle(version.listing_id, employers=employers)
            services.vet(*_launch(employer, job, version, uuid.uuid4()))
        except NoModel as error:
            raise EndRun(StopReason.PROVIDER_DOWN, str(error)) from error
        except BadInput as error:
            objections.append(f"{version.listing.title}: {error}")
        else:
            listing = version.listing
            return Candidate(hire=str(uuid.uuid4()), team=listing.slug, title=listing.title, version=version.number)
    raise BadInput(" ".join(objections) or "The search found no team.")


def engage(employer: Run, offer: Entry) -> None:
    """Starts the run of a hire that is in the employer's journal, or records why it cannot be."""
    hired, job = hiring.read_offer(offer)
    if not family.not_begun().filter(pk=hired.hire).exists():
        return
    try:
        if (version := Version.objects.filter(listing__slug=hired.team, number=hired.version).first()) is None:
            raise BadInput("It is no longer offered.")
        services.start_hired(*_launch(employer, job, version, uuid.UUID(hired.hire)))
    except NoModel:
        family.refuse(employer, hired.hire, hiring.never_begun(hired, StopReason.PROVIDER_DOWN))
    except BadInput as error:
        family.refuse(employer, hired.hire, hiring.refusal(hired.step, f"{hired.title}: {error}", hire=hired.hire))


def sweep() -> None:
    """Does what a process that died has left undone."""
    is_over = Exists(Run.objects.filter(pk=OuterRef("pk"), ended_at__isnull=False))
    behind = Hire.objects.filter(is_over | Q(run__stop_requested=True), charged_micros=None)
    for run_id in behind.values_list("run", flat=True).distinct()[: leases.SWEEP_BATCH]:
        with sweeps.apart(f"run {run_id}"):
            family.tend(run_id)
    forgotten = family.not_begun().filter(run__waiting_until__isnull=False, run__paused_until=None)
    for employer in Run.objects.filter(pk__in=forgotten.values("run"))[: leases.SWEEP_BATCH]:
        with sweeps.apart(employer):
            for offer in family.open_offers(employer):
                engage(employer, offer)


def _candidates(employer: Run, job: Job) -> list[Version]:
    unfinished = [earlier.version] if (earlier := _unfinished(employer, job)) else []
    if job.team:
        return unfinished or [_named(employer, job.team)]
    # Only the public store: a search must not put a stranger's work in the way of the buyer's private teams.
    found = browsing.suggest(user=None, job=job.search)
    return [*unfinished, *(listing.offered for listing in found if listing.offered)]


def _named(employer: Run, slug: str) -> Version:
    """A private team works only for another that is the buyer's own, or a stranger's could read what it makes."""
    user = employer.owner if catalog.is_insider(employer.owner, employer.version.listing) else None
    try:
        version = catalog.latest_version(user=user, slug=slug)
    except Version.DoesNotExist:
        version = None
    if version is None or version.listing.is_scratch:
        raise BadInput(f"No team called {slug!r} is offered to you.")
    return version


def _unfinished(employer: Run, job: Job) -> Run | None:
    earlier = Run.objects.filter(pk=job.continues, owner=employer.owner_id).first() if job.continues else None
    return earlier if earlier and StopReason(earlier.stop_reason).can_continue else None


def _launch(employer: Run, job: Job, version: Version, run_id: uuid.UUID) -> tuple[Run, Order, Sequence[Entry]]:
    run = Run(id=run_id, owner=employer.owner, wallet=employer.wallet, version=version, hired_by=employer)
    if (earlier := _unfinished(employer, job)) and earlier.version == version:
        run.continues = earlier
        carried = list(history.carry_over(queries.entries(earlier)))
        return run, replace(order_of(earlier), cap_micros=job.cap_micros), carried
    grants = job.grants
    if not equipping.has_skills(employer):
        grants = grants.model_copy(update={"tools": tuple(name for name in grants.tools if name != SKILLS)})
    attended = job.attended and not Pricing(version.listing.pricing).is_for_results  # a question could quote its work
    return run, hires.order_for(job.model_copy(update={"grants": grants, "attended": attended}), version.team), ()
