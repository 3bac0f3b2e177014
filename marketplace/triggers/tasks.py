from django.utils import timezone

from marketplace.config.celery import app
from marketplace.triggers import firing


def fire() -> None:
    firing.fire_due(now=timezone.now())


def forget() -> None:
    firing.forget_old(now=timezone.now())


app.add_periodic_task(5.0, app.task(fire, name="triggers.fire").s(), name="triggers", expires=5)
app.add_periodic_task(3600.0, app.task(forget, name="triggers.forget").s(), name="firings", expires=3600)
