from marketplace.config.celery import app
from marketplace.search import meanings

app.task(meanings.catch_up, name="search.catch_up")
