from django.utils import timezone

from marketplace.config.celery import app
from marketplace.payments import notices, reconciler


def reconcile() -> None:
    reconciler.reconcile(now=timezone.now())


app.task(reconcile, name="payments.reconcile")
app.task(notices.send_due, name="payments.send_notices")
