from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_approved_built_ins"),
        ("search", "0001_documents_and_postings"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="posting",
            name="postings_by_stem",
        ),
        migrations.AddField(
            model_name="document",
            name="is_public",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="posting",
            name="is_public",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["is_public", "listing"], name="documents_by_publicity"),
        ),
        migrations.AddIndex(
            model_name="posting",
            index=models.Index(
                fields=["stem", "place"], include=("listing", "word", "is_public"), name="postings_by_stem"
            ),
        ),
    ]
