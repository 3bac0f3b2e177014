from marketplace.config.celery import app


def refresh() -> None:
    pass  # PLACEHOLDER


app.task(refresh, name="evidence.refresh")
