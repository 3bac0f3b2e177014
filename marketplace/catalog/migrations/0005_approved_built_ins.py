from django.db import migrations

APPROVE = """
UPDATE catalog_version SET state = 'approved', decided_at = created_at
WHERE listing_id IN (SELECT id FROM catalog_listing WHERE owner_id IS NULL)
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_publishing")]
    operations = [migrations.RunSQL([APPROVE], migrations.RunSQL.noop)]
