import django.contrib.postgres.fields
import django.contrib.postgres.search
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0003_unlisted_teams"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("run_id", models.UUIDField(null=True)),
                ("kind", models.CharField(max_length=10)),
                ("text", models.TextField()),
                ("topic", models.TextField()),
                ("name", models.TextField()),
                ("importance", models.PositiveSmallIntegerField()),
                ("keywords", django.contrib.postgres.search.SearchVectorField()),
                (
                    "vector",
                    django.contrib.postgres.fields.ArrayField(base_field=models.FloatField(), null=True, size=None),
                ),
                ("embedder", models.CharField(default="", max_length=80)),
                ("used_at", models.DateTimeField()),
                ("fades_at", models.DateTimeField()),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memories", to="catalog.listing"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner", "listing", "topic"], name="memories_me_owner_i_6a3986_idx")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("name", ""), _negated=True),
                        fields=("owner", "listing", "topic", "name"),
                        name="one_memory_per_name",
                    )
                ],
            },
        ),
    ]
