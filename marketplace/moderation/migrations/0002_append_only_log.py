"""The database itself keeps the audit log append-only."""

from django.db import migrations

GUARD = """
CREATE FUNCTION moderation_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = format('%s on %s: the audit log is append-only', TG_OP, TG_TABLE_NAME);
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON moderation_action EXECUTE FUNCTION moderation_refuse();
"""


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]
    operations = [migrations.RunSQL([GUARD], "DROP FUNCTION moderation_refuse CASCADE")]
