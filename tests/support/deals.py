"""Teams with a price, and runs of them that end as a test says."""

import uuid

from django.db import transaction

from agents_runtime.core.events import Asked, Hired, RunEnded
from agents_runtime.core.hiring import Job, offer_key
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import Acceptance
from marketplace.catalog.models import Listing, Version
from marketplace.ledger import queries
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.runs import family, hiring, leases, recording, services, waiting
from tests.support import runs
from tests.support.listings import published
from tests.support.teams import team

TEAM = team("- {id: one, role: writer, ask: hello, writes: main.py}")
EMPLOYER = team("- {id: job, hire: {team: solo, cap: 0.10}}")
CHECKED = Terms(checks=Acceptance(rows=[{"run": "python main.py", "expect": "42"}]))


def priced(creator, pricing, price_micros=100_000, *, template=TEAM, cover_micros=0, stake_micros=0):
    version = published(creator, template)
    price = {"pricing": pricing, "price_micros": price_micros, "cover_micros": cover_micros}
    Listing.objects.filter(pk=version.listing_id).update(**price)
    ledger.post(TransferKind.STAKE, wallet=creator.wallet, amount_micros=stake_micros, reference=uuid.uuid4().hex)
    return Version.objects.get(pk=version.pk)


def order(buyer, version, cap_micros=300_000, terms=CHECKED, **more):
    return services.launch(user=buyer, version=version, goal="a goal", cap_micros=cap_micros, terms=terms, **more)


def ended(run, how="verified", *, spent_micros=10_000, files=None):
    """`how` is a verdict that succeeds, or a reason to stop."""
    with transaction.atomic():
        waiting.locked(run)  # a worker would come back for a run that is locked
        lease, _ = leases.claim(run.pk)
    if spent_micros:
        runs.settle(lease, runs.reserve(lease, spent_micros), spent_micros)
    for path, content in (files or {}).items():
        runs.write_file(lease, path, content)
    succeeds = how in ("verified", "self_tested", "unchecked")
    reason = StopReason.COMPLETED if succeeds else StopReason(how)
    verdict = Verdict(how) if succeeds else Verdict.FAILED if how == "acceptance_failed" else Verdict.UNCHECKED
    ending = RunEnded(
        status=reason.status,
        stop_reason=reason,
        detail="",
        verdict=verdict,
        cap_micros=run.work_cap_micros,
        spent_micros=spent_micros,
        outputs={},
        files={path: runs.reference(content) for path, content in (files or {}).items()},
    )
    runs.write(lease, ending)
    family.tend(run.pk)
    run.refresh_from_db()
    return run


def offer_a_job(run, version, cap_micros=100_000, **job):
    """As far as the entry in the employer's journal. Raises BadInput if the team cannot be hired."""
    job = Job(team=version.listing.slug, goal="a job", cap_micros=cap_micros, accept=("true",), **job)
    step = uuid.uuid4().hex
    hired = Hired(step=step, reserved_micros=cap_micros, **hiring.choose(run, job).model_dump())
    return _append(run, Entry(key=offer_key(step), event=hired, private={"job": job.model_dump(mode="json")}))


def hire(run, version, cap_micros=100_000, **job):
    """The hired run, for `ended`; or None if its start was refused. The cap must fit in what `run` has left."""
    offer = offer_a_job(run, version, cap_micros, **job)
    hiring.engage(run, offer)
    return run.hires.filter(pk=offer.event.hire).first()


def ask_for_a_wage(run, person, wage_micros=50_000):
    """The open question, which `waiting.reply(user=person, question=..., text=...)` answers and so pays for."""
    step = uuid.uuid4().hex
    run.seats.create(role=step, title="Critic", address=person.email, token=step, user=person)
    asked = Asked(step=step, role="Writer", text="Is it good?", seat=step, wage_micros=wage_micros)
    _append(run, Entry(key=f"{step}:asked", event=asked))
    return run.questions.get(step=step)


@transaction.atomic
def _append(run, entry):
    recording.append(waiting.locked(run), [entry])
    return entry


def has(person, kind="available"):
    return queries.amount_in(person.wallet, AccountKind(kind))
