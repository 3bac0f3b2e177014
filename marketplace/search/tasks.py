from marketplace.config.celery import app


def catch_up() -> None:
    pass  # PLACEHOLDER


app.task(catch_up, name="search.catch_up")
