"""Teams with a price, and runs of them that end as a test says."""

import uuid

from agents_runtime.core.events import RunEnded
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.engine.terms import Terms
from agents_runtime.verify.acceptance import Acceptance
from marketplace.catalog.models import Listing, Version
from marketplace.ledger import queries
from marketplace.ledger import services as ledger
from marketplace.ledger.kinds import AccountKind, TransferKind
from marketplace.runs import leases, services
from tests.support import runs
from tests.support.listings import published
from tests.support.teams import team

TEAM = team("- {id: one, role: writer, ask: hello, writes: main.py}")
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
    run.refresh_from_db()
    return run


def has(person, kind="available"):
    return queries.amount_in(person.wallet, AccountKind(kind))
