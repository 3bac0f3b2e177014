from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0013_rooms")]

    operations = [
        migrations.AddField(
            model_name="run", name="is_judging", field=models.BooleanField(db_default=False, default=False)
        ),
    ]
