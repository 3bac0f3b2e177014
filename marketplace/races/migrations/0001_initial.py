import uuid

from django.db import migrations, models
from django.db.models.functions import Now


class Migration(migrations.Migration):
    initial = True
    dependencies = [("runs", "0012_had_checks")]
    operations = [
        migrations.CreateModel(
            name="Race",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_default=Now())),
                ("first", models.OneToOneField("runs.run", models.CASCADE, related_name="race_as_first")),
                ("second", models.OneToOneField("runs.run", models.CASCADE, related_name="race_as_second")),
            ],
        ),
    ]
