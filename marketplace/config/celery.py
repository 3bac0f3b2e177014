import os
from pathlib import Path

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "marketplace.config.settings")

app = Celery("agentstore")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
signals.setup_logging.connect(lambda **_: None, weak=False)  # so that Celery leaves the log as Django has set it up

if _PULSE := os.environ.get("AGENTSTORE_PULSE_FILE"):  # for a container's health check
    for _signal in (signals.after_task_publish, signals.task_postrun):
        _signal.connect(lambda **_: Path(_PULSE).touch(), weak=False)
