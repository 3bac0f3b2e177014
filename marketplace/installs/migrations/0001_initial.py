import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0002_profiles_and_standing"),
        ("catalog", "0004_publishing"),
    ]

    operations = [
        migrations.CreateModel(
            name="Install",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("granted", models.JSONField(default=dict)),
                ("inputs", models.JSONField(default=dict)),
                ("cap_micros", models.BigIntegerField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="installs", to="catalog.listing"
                    ),
                ),
                (
                    "party",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="installs",
                        to="accounts.party",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="installs", to="catalog.version"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("party", "listing"), name="one_install_per_party")],
            },
        ),
    ]
