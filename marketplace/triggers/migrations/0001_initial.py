import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("installs", "0002_agreed_price"),
        ("runs", "0015_news"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Trigger",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=60)),
                ("goal", models.TextField(blank=True)),
                ("inputs", models.JSONField(default=dict)),
                ("checks", models.JSONField(default=dict)),
                ("cap_micros", models.BigIntegerField()),
                ("monthly_cap_micros", models.BigIntegerField()),
                ("time_zone", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("schedule", models.CharField(blank=True, max_length=200)),
                ("next_at", models.DateTimeField(db_index=True, null=True)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("mapping", models.JSONField(default=dict)),
                ("paused_for", models.TextField(blank=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("told_of_cap_at", models.DateTimeField(null=True)),
                (
                    "install",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="triggers", to="installs.install"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="triggers",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("occasion", models.CharField(blank=True, max_length=255)),
                ("refused_for", models.TextField(blank=True)),
                ("is_open", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField()),
                (
                    "run",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
                    ),
                ),
                (
                    "trigger",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="firings",
                        to="triggers.trigger",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.UniqueConstraint(
                condition=models.Q(("digest", ""), _negated=True), fields=("digest",), name="one_trigger_per_address"
            ),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.UniqueConstraint(fields=("owner", "install", "name"), name="one_trigger_per_name"),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("schedule", ""), models.Q(("digest", ""), _negated=True)),
                    models.Q(models.Q(("schedule", ""), _negated=True), ("digest", "")),
                    _connector="OR",
                ),
                name="a_trigger_has_a_schedule_or_an_address",
            ),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.CheckConstraint(
                condition=models.Q(("cap_micros__range", (1, models.F("monthly_cap_micros")))),
                name="a_month_covers_one_run",
            ),
        ),
        migrations.AddIndex(
            model_name="firing",
            index=models.Index(fields=["trigger", "-created_at"], name="firings_by_trigger"),
        ),
        migrations.AddIndex(
            model_name="firing",
            index=models.Index(condition=models.Q(("is_open", True)), fields=["trigger"], name="open_firings"),
        ),
        migrations.AddConstraint(
            model_name="firing",
            constraint=models.UniqueConstraint(
                condition=models.Q(("run__isnull", False), models.Q(("occasion", ""), _negated=True)),
                fields=("trigger", "occasion"),
                name="one_run_per_occasion",
            ),
        ),
    ]
