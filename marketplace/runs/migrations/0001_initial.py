import uuid

import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("ledger", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("idempotency_key", models.CharField(blank=True, max_length=255)),
                ("goal", models.TextField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("cap_micros", models.BigIntegerField()),
                ("spent_micros", models.BigIntegerField(default=0)),
                ("reserved_micros", models.BigIntegerField(default=0)),
                ("status", models.CharField(default="queued", max_length=20)),
                ("stop_reason", models.CharField(blank=True, max_length=30)),
                ("detail", models.TextField(blank=True)),
                ("verdict", models.CharField(default="unchecked", max_length=20)),
                ("stop_requested", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                ("last_seq", models.IntegerField(default=0)),
                ("queued_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("lease_token", models.IntegerField(default=0)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("lapsed_leases", models.IntegerField(default=0)),
                (
                    "continues",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="continuations",
                        to="runs.run",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="catalog.version"
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="ledger.wallet"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.TextField()),
                ("title", models.TextField()),
                ("round", models.IntegerField()),
                ("reviewer", models.TextField()),
                ("verdict", models.CharField(max_length=20)),
                ("reasons", models.JSONField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="runs.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="JournalEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.IntegerField()),
                ("key", models.TextField()),
                ("type", models.CharField(max_length=30)),
                ("event", models.TextField()),
                ("private", models.TextField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("title", models.TextField()),
                ("role", models.TextField()),
                ("model", models.TextField()),
                ("input_rate", models.BigIntegerField()),
                ("output_rate", models.BigIntegerField()),
                ("cache_read_rate", models.BigIntegerField()),
                ("cache_write_rate", models.BigIntegerField()),
                ("nominal_price", models.BooleanField()),
                ("reserved_micros", models.BigIntegerField()),
                ("outcome", models.CharField(blank=True, max_length=20)),
                ("input_tokens", models.BigIntegerField(default=0)),
                ("output_tokens", models.BigIntegerField(default=0)),
                ("cache_read_tokens", models.BigIntegerField(default=0)),
                ("cache_write_tokens", models.BigIntegerField(default=0)),
                ("estimated", models.BooleanField(default=False)),
                ("charged_micros", models.BigIntegerField(default=0)),
                ("absorbed_micros", models.BigIntegerField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="runs.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["owner", "-created_at"], name="runs_by_owner"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("ended_at", None)), fields=["queued_at"], name="live_runs"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "cap_micros__gte",
                        django.db.models.expressions.CombinedExpression(
                            models.F("spent_micros"), "+", models.F("reserved_micros")
                        ),
                    ),
                    ("reserved_micros__gte", 0),
                    ("spent_micros__gte", 0),
                ),
                name="never_more_than_the_cap",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("ended_at", None),
                    models.Q(("reserved_micros", 0), models.Q(("stop_reason", ""), _negated=True)),
                    _connector="OR",
                ),
                name="an_ended_run_has_a_reason_and_no_reservation",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("owner", "idempotency_key"),
                name="one_run_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="journalentry",
            constraint=models.UniqueConstraint(fields=("run", "seq"), name="one_entry_per_number"),
        ),
        migrations.AddConstraint(
            model_name="journalentry",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="one_entry_per_key"),
        ),
        migrations.AddConstraint(
            model_name="call",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="one_call_per_key"),
        ),
        migrations.AddConstraint(
            model_name="call",
            constraint=models.CheckConstraint(
                condition=models.Q(("charged_micros__gte", 0), ("charged_micros__lte", models.F("reserved_micros"))),
                name="charged_within_reservation",
            ),
        ),
    ]
