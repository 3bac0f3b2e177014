from django.db import migrations

_MARK = """
    UPDATE {} SET is_public = true
    WHERE listing_id IN (SELECT id FROM catalog_listing WHERE visibility = 'public' AND offered_id IS NOT NULL)
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0002_public_words")]

    operations = [
        migrations.RunSQL(_MARK.format(table), migrations.RunSQL.noop)
        for table in ("search_document", "search_posting")
    ]
