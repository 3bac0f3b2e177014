from marketplace.config.celery import app
from marketplace.moderation import letters

app.add_periodic_task(10.0, app.task(letters.send_due, name="moderation.send_letters").s(), name="letters", expires=10)
