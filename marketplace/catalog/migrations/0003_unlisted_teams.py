from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_immutable_versions"),
    ]

    operations = [
        migrations.AlterField(
            model_name="listing",
            name="visibility",
            field=models.CharField(
                choices=[("private", "Private"), ("public", "Public"), ("unlisted", "Unlisted")], max_length=20
            ),
        ),
    ]
