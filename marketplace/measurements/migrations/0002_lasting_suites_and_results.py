from django.db import migrations

GUARD = """
CREATE FUNCTION measurements_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'a stored suite or result is immutable';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE ON measurements_suitetext EXECUTE FUNCTION measurements_refuse();

CREATE TRIGGER immutable BEFORE UPDATE OF digest, origin, owner_id, case_count, case_cap_micros
    ON measurements_storedsuite EXECUTE FUNCTION measurements_refuse();

CREATE TRIGGER immutable BEFORE UPDATE ON measurements_attempt FOR EACH ROW
    WHEN (OLD.stored_result IS NOT NULL) EXECUTE FUNCTION measurements_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("measurements", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION measurements_refuse CASCADE")]
