from django.utils import timezone

from marketplace.config.celery import app
from marketplace.earnings import services


def mature() -> None:
    services.mature(now=timezone.now())


app.task(mature, name="earnings.mature")
