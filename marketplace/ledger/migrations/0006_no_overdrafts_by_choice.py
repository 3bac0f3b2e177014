from django.db import migrations

# Triggers fire in the order of their names, so this one sees the balances that `post` has left.
GUARD = """
CREATE FUNCTION ledger_vet_spending() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT balance_micros FROM ledger_account WHERE id = NEW.source_id) < 0 THEN
        RAISE integrity_constraint_violation USING MESSAGE = format('a transfer of the kind %s cannot overdraw', NEW.kind);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER vet_spending AFTER INSERT ON ledger_transfer FOR EACH ROW
    WHEN (NEW.kind IN ('purchase', 'stake', 'escrow', 'payout', 'earnings_kept')) EXECUTE FUNCTION ledger_vet_spending();
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0005_fees_stakes_and_escrow")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION ledger_vet_spending CASCADE")]
