from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0003_moves_of_demo_credit"),
    ]

    operations = [
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(
                choices=[
                    ("demo_grant", "Demo credit"),
                    ("demo_return", "Demo credit given up"),
                    ("hold", "Cap held"),
                    ("charge", "Charged"),
                    ("release", "Unspent cap returned"),
                    ("loss", "Absorbed by the platform"),
                    ("demo_move", "Demo credit moved"),
                ],
                max_length=30,
            ),
        ),
    ]
