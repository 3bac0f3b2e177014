from django.db import migrations

GUARD = """
CREATE TRIGGER lasting BEFORE DELETE ON catalog_version FOR EACH ROW EXECUTE FUNCTION catalog_refuse();

CREATE TRIGGER reviewed_notes BEFORE UPDATE OF notes ON catalog_version FOR EACH ROW
    WHEN (OLD.state <> 'private' AND OLD.notes <> NEW.notes) EXECUTE FUNCTION catalog_refuse();

CREATE FUNCTION catalog_keep_lineage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'a fork keeps its lineage';
END $$;

CREATE TRIGGER lineage BEFORE UPDATE OF forked_from_id ON catalog_listing FOR EACH ROW
    WHEN (OLD.forked_from_id IS NOT NULL AND OLD.forked_from_id IS DISTINCT FROM NEW.forked_from_id)
    EXECUTE FUNCTION catalog_keep_lineage();
"""
UNDO = """
DROP TRIGGER lasting ON catalog_version;
DROP TRIGGER reviewed_notes ON catalog_version;
DROP FUNCTION catalog_keep_lineage CASCADE;
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0005_approved_built_ins")]
    operations = [migrations.RunSQL([GUARD], [UNDO])]
