from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_publishing"),
        ("ledger", "0002_guards"),
        ("runs", "0005_questions_of_live_runs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["version", "-created_at"], name="runs_by_version"),
        ),
    ]
