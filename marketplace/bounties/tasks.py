from uuid import UUID

from django.utils import timezone

from marketplace.bounties import closing, deliveries, rules
from marketplace.bounties.models import Bounty
from marketplace.config.celery import app
from marketplace.runs import dispatch


def award(run_id: str) -> None:
    entered = Bounty.objects.filter(entries__run=UUID(run_id))
    closing.decide(bounty=entered.get(), now=timezone.now())
    deliveries.keep_receipts(entered)


def sweep() -> None:
    closing.sweep(now=timezone.now())


def fire_rules() -> None:
    rules.fire_due(now=timezone.now())


app.task(award, name=dispatch.SEAL_PASSED_TASK)
app.add_periodic_task(10.0, app.task(sweep, name="bounties.sweep").s(), name="bounties", expires=10)
app.add_periodic_task(3.0, app.task(fire_rules, name="bounties.fire_rules").s(), name="bounty rules", expires=3)
