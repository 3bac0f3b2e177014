import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0007_erasable_with_the_account"),
    ]

    operations = [
        migrations.AddField(
            model_name="listing",
            name="lowered",
            field=models.GeneratedField(
                db_persist=True,
                expression=django.db.models.functions.text.Lower(
                    django.db.models.functions.text.Concat(
                        "slug",
                        models.Value(" "),
                        "title",
                        models.Value(" "),
                        "summary",
                        output_field=models.TextField(),
                    )
                ),
                output_field=models.TextField(),
            ),
        ),
    ]
