import django.db.models.deletion
import django.db.models.expressions
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0009_prices"),
        ("ledger", "0005_fees_stakes_and_escrow"),
        ("runs", "0006_runs_by_version"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="cover_micros",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="fee_micros",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="guarantor",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="guaranteed_runs",
                to="ledger.wallet",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="hired_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="hires", to="runs.run"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="is_withheld",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="paid_micros",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="run",
            name="pricing",
            field=models.CharField(
                choices=[
                    ("free", "Free"),
                    ("per_run", "Per run"),
                    ("one_time", "One-time purchase"),
                    ("per_success", "Per success"),
                    ("guaranteed", "Guaranteed"),
                ],
                db_default="free",
                default="free",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="split",
            field=models.JSONField(db_default={}, default=dict),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("fee_micros__range", (0, models.F("cap_micros"))),
                    ("paid_micros__range", (0, models.F("cap_micros"))),
                    models.Q(
                        models.Q(
                            (
                                "cap_micros__gte",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("fee_micros"), "+", models.F("spent_micros")
                                    ),
                                    "+",
                                    models.F("reserved_micros"),
                                ),
                            ),
                            ("cover_micros", 0),
                        ),
                        models.Q(
                            (
                                "cover_micros__gte",
                                django.db.models.expressions.CombinedExpression(
                                    models.F("spent_micros"), "+", models.F("reserved_micros")
                                ),
                            ),
                            ("pricing", "guaranteed"),
                        ),
                        _connector="OR",
                    ),
                ),
                name="the_fee_is_inside_the_cap",
            ),
        ),
    ]
