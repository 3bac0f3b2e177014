from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0003_contests_and_terms"),
    ]

    operations = [
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.CharField(
                choices=[
                    ("approve", "Approved"),
                    ("reject", "Rejected"),
                    ("take_down", "Took down"),
                    ("restore", "Restored"),
                    ("suspend", "Suspended"),
                    ("reinstate", "Reinstated"),
                    ("dismiss", "Dismissed"),
                    ("remove", "Removed"),
                    ("grant_role", "Gave the operator's role"),
                    ("revoke_role", "Took back the operator's role"),
                    ("add", "Added"),
                    ("set_price", "Set the price"),
                    ("set_key", "Replaced the key"),
                    ("choose_model", "Chose the model"),
                    ("uphold", "Upheld"),
                    ("set_terms", "Set the terms"),
                    ("write_off", "Wrote off the debt"),
                    ("recheck", "Asked Stripe again"),
                ],
                max_length=20,
            ),
        ),
    ]
