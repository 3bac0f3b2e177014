from django.db import migrations, models

import marketplace.ledger.kinds


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0004_demo_credit_given_up"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="account",
            name="held_is_not_negative",
        ),
        migrations.AlterField(
            model_name="account",
            name="kind",
            field=models.CharField(choices=marketplace.ledger.kinds.account_kinds, max_length=30),
        ),
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(choices=marketplace.ledger.kinds.transfer_kinds, max_length=30),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kind__in", ["held", "escrow", "stake", "pledged", "paying_out", "fees"]), _negated=True),
                    ("balance_micros__gte", 0),
                    _connector="OR",
                ),
                name="set_aside_is_not_negative",
            ),
        ),
    ]
