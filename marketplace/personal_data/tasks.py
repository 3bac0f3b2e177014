from django.utils import timezone

from marketplace.config.celery import app
from marketplace.personal_data import leftovers


def finish_erasures() -> None:
    leftovers.clear_next(now=timezone.now())


app.task(finish_erasures, name="personal_data.finish_erasures")
