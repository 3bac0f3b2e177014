"""A run that was already waiting gets its questions in the inbox, with the deadline that it had."""

import json
from typing import Any

from django.db import migrations


def list_questions(apps: Any, schema_editor: Any) -> None:
    for run in apps.get_model("runs", "Run").objects.filter(ended_at=None).iterator():
        answers = run.entries.filter(type="question.answered")
        answered = {json.loads(entry.event)["step"] for entry in answers}
        for entry in run.entries.filter(type="question.asked"):
            step = json.loads(entry.event)["step"]
            found = {"event": entry.event, "asked_at": entry.created_at, "due_at": run.waiting_until}
            run.questions.get_or_create(step=step, defaults={**found, "is_open": step not in answered})


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_seats_questions_and_pauses")]
    operations = [migrations.RunPython(list_questions, migrations.RunPython.noop)]
