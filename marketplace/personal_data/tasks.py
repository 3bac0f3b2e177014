from django.utils import timezone

from marketplace.config.celery import app
from marketplace.personal_data import leftovers, retention


def finish_erasures() -> None:
    leftovers.clear_next(now=timezone.now())


def expire() -> None:
    retention.expire(now=timezone.now())


app.add_periodic_task(3600.0, app.task(expire, name="personal_data.expire").s(), name="retention", expires=3600)
app.task(finish_erasures, name="personal_data.finish_erasures")
