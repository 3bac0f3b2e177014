from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_lowered_words"),
        ("organisations", "0002_invitations"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="listing",
            name="cover_micros",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
            name="price_micros",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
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
            model_name="listing",
            name="royalty_asked_bps",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
            name="royalty_owed_bps",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("cover_micros", 0), ("price_micros", 0), ("pricing", "free")),
                    models.Q(
                        ("cover_micros", 0),
                        ("price_micros__gt", 0),
                        ("pricing__in", ["per_run", "one_time", "per_success"]),
                    ),
                    models.Q(
                        ("cover_micros__gt", 0),
                        ("price_micros__gte", models.F("cover_micros")),
                        ("pricing", "guaranteed"),
                    ),
                    _connector="OR",
                ),
                name="price_fits_its_kind",
            ),
        ),
    ]
