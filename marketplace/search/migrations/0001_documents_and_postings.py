import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0005_approved_built_ins"),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "listing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="catalog.listing",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("gist", models.TextField()),
                ("vector", models.BinaryField(null=True)),
                ("embedder", models.CharField(default="", max_length=80)),
                ("embedded_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["embedded_at"], name="documents_by_embedding")],
            },
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "listing", "stem", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("stem", models.TextField(db_collation="C")),
                ("word", models.TextField()),
                (
                    "place",
                    models.PositiveSmallIntegerField(
                        choices=[(40, "Readme"), (50, "Roles"), (70, "Summary"), (85, "Tags"), (100, "Title")]
                    ),
                ),
                (
                    "listing",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.listing",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["stem", "place"], include=("listing", "word"), name="postings_by_stem")
                ],
            },
        ),
    ]
