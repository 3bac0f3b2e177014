from django.utils import timezone

from marketplace.config.celery import app
from marketplace.evidence import prices


def refresh() -> None:
    prices.refresh(now=timezone.now())


app.task(refresh, name="evidence.refresh")
