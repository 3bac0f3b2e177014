from django.db import migrations

GUARD = """
CREATE FUNCTION catalog_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'a team version is immutable';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OF listing_id, number, template, digest ON catalog_version
    EXECUTE FUNCTION catalog_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION catalog_refuse CASCADE")]
