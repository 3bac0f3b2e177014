from marketplace.config.celery import app
from marketplace.improvements import driving

_sweep = app.task(driving.sweep, name="improvements.sweep")
app.add_periodic_task(2.0, _sweep.s(), name="improvements", expires=10)
