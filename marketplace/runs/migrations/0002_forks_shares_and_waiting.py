import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_immutable_versions"),
        ("ledger", "0002_guards"),
        ("runs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="forked_at",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="run",
            name="parent",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="children", to="runs.run"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="share_token",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="run",
            name="waiting_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("share_token", ""), _negated=True),
                fields=("share_token",),
                name="one_run_per_share",
            ),
        ),
    ]
