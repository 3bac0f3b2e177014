from marketplace.config.celery import app
from marketplace.doors import repeats

app.add_periodic_task(3600.0, app.task(repeats.forget_old, name="doors.forget_keys").s(), name="keys", expires=3600)
