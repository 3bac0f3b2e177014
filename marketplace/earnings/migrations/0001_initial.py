import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0009_prices"),
        ("ledger", "0005_fees_stakes_and_escrow"),
    ]

    operations = [
        migrations.CreateModel(
            name="Policy",
            fields=[
                ("id", models.BooleanField(default=True, primary_key=True, serialize=False)),
                ("creator_share_bps", models.PositiveIntegerField(default=8000)),
                ("holding_days", models.PositiveIntegerField(default=7)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("creator_share_bps__lte", 10000), ("id", True)), name="one_sound_policy"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Sale",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("subject", models.CharField(db_index=True, max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("run", "Run"),
                            ("one_time", "One-time purchase"),
                            ("delivery", "Delivery bought"),
                            ("bounty", "Bounty"),
                            ("wage", "Work in a run"),
                        ],
                        max_length=20,
                    ),
                ),
                ("amount_micros", models.BigIntegerField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("matures_at", models.DateTimeField()),
                ("is_contested", models.BooleanField(default=False)),
                ("matured_at", models.DateTimeField(null=True)),
                ("refunded_at", models.DateTimeField(null=True)),
                (
                    "listing",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sales",
                        to="catalog.listing",
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="purchases", to="ledger.wallet"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("creator", "Fee"), ("royalty", "Royalty"), ("person", "Wage")], max_length=20
                    ),
                ),
                ("amount_micros", models.BigIntegerField()),
                (
                    "sale",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="shares", to="earnings.sale"
                    ),
                ),
                (
                    "wallet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="shares", to="ledger.wallet"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(
                condition=models.Q(("matured_at", None), ("refunded_at", None)),
                fields=["matures_at"],
                name="maturing_sales",
            ),
        ),
        migrations.AddConstraint(
            model_name="sale",
            constraint=models.CheckConstraint(condition=models.Q(("amount_micros__gt", 0)), name="sale_is_positive"),
        ),
        migrations.AddConstraint(
            model_name="sale",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "one_time"), ("refunded_at", None)),
                fields=("wallet", "listing"),
                name="bought_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.CheckConstraint(condition=models.Q(("amount_micros__gt", 0)), name="share_is_positive"),
        ),
    ]
