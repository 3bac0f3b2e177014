from django.db import migrations

GUARD = """
CREATE FUNCTION receipts_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'a receipt is immutable';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE ON receipts_receipt EXECUTE FUNCTION receipts_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("receipts", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION receipts_refuse CASCADE")]
