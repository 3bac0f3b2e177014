from django.db import migrations, models

# Triggers fire in the order of their names, so this one sees the balances that `post` has left.
GUARD = """
CREATE FUNCTION ledger_vet_move() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM ledger_account account JOIN ledger_wallet wallet ON wallet.id = account.wallet_id
        WHERE account.id = NEW.source_id AND wallet.currency = 'demo' AND account.balance_micros >= 0
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a move takes only demo credit that is there';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER vet_move AFTER INSERT ON ledger_transfer
    FOR EACH ROW WHEN (NEW.kind = 'demo_move') EXECUTE FUNCTION ledger_vet_move();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0002_guards"),
    ]

    operations = [
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(
                choices=[
                    ("demo_grant", "Demo credit"),
                    ("hold", "Cap held"),
                    ("charge", "Charged"),
                    ("release", "Unspent cap returned"),
                    ("loss", "Absorbed by the platform"),
                    ("demo_move", "Demo credit moved"),
                ],
                max_length=30,
            ),
        ),
        migrations.RunSQL([GUARD], "DROP FUNCTION ledger_vet_move CASCADE"),
    ]
