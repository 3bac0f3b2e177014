from django.db import migrations

GUARD = """
CREATE FUNCTION catalog_keep_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM catalog_listing listing JOIN accounts_user owner ON owner.id = listing.owner_id
        WHERE listing.id = OLD.listing_id AND NOT owner.is_active
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'an approved version is immutable while its owner stays';
    END IF;
    RETURN OLD;
END $$;

DROP TRIGGER lasting ON catalog_version;
CREATE TRIGGER lasting BEFORE DELETE ON catalog_version FOR EACH ROW
    WHEN (OLD.state = 'approved') EXECUTE FUNCTION catalog_keep_history();
"""
UNDO = """
DROP FUNCTION catalog_keep_history CASCADE;
CREATE TRIGGER lasting BEFORE DELETE ON catalog_version FOR EACH ROW EXECUTE FUNCTION catalog_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0006_lasting_history")]
    operations = [migrations.RunSQL([GUARD], [UNDO])]
