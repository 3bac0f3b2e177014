import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("measurements", "0002_lasting_suites_and_results")]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="judge",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.run"
            ),
        ),
        migrations.AddField(
            model_name="storedsuite", name="judge_cap_micros", field=models.BigIntegerField(db_default=0, default=0)
        ),
    ]
