from django.utils import timezone

from marketplace.config.celery import app
from marketplace.payouts import following


def sweep() -> None:
    following.sweep(now=timezone.now())


def reconcile() -> None:
    following.reconcile(now=timezone.now())


app.add_periodic_task(3.0, app.task(sweep, name="payouts.sweep").s(), name="payouts", expires=3)
app.add_periodic_task(3600.0, app.task(reconcile, name="payouts.reconcile").s(), name="transfers", expires=3600)
