from marketplace.config.celery import app
from marketplace.receipts import services

app.task(services.sign_ended_runs, name="receipts.sign")
