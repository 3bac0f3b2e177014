import json
from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    runs, entries = (apps.get_model("runs", name).objects for name in ("Run", "JournalEntry"))
    openings = entries.filter(type="run.started", private__contains='"checks"')
    for run_id, private in openings.values_list("run", "private").iterator(chunk_size=100):
        if json.loads(private).get("terms", {}).get("checks"):
            runs.filter(pk=run_id).update(had_checks=True)


class Migration(migrations.Migration):
    dependencies = [("runs", "0011_own_keys")]
    operations = [
        migrations.AddField("run", "had_checks", models.BooleanField(db_default=False, default=False)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
