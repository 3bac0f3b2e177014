import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_unlisted_teams"),
        ("organisations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="listing",
            name="one_listing_per_owner_and_name",
        ),
        migrations.AddField(
            model_name="listing",
            name="category",
            field=models.CharField(db_default="other", default="other", max_length=20),
        ),
        migrations.AddField(
            model_name="listing",
            name="forked_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="forks", to="catalog.version"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="install_count",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
            name="is_scratch",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="listing",
            name="offered",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.version"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="offered_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="listing",
            name="organisation",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="listings",
                to="organisations.organisation",
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="permissions",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="rating_count",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
            name="rating_total",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="listing",
            name="role_titles",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="tags",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="taken_down_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="listing",
            name="taken_down_for",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="listing",
            name="typical_cost_micros",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="decided_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="notes",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="version",
            name="rejected_for",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="version",
            name="state",
            field=models.CharField(
                choices=[
                    ("private", "Private"),
                    ("in_review", "In Review"),
                    ("approved", "Approved"),
                    ("rejected", "Rejected"),
                ],
                db_default="private",
                default="private",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="submitted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="withdrawn_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("state", "in_review")), fields=["submitted_at"], name="versions_in_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.UniqueConstraint(
                condition=models.Q(("organisation", None)),
                fields=("owner", "name"),
                name="one_listing_per_owner_and_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.UniqueConstraint(
                fields=("organisation", "name"), name="one_listing_per_organisation_and_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("is_scratch", False), ("organisation", None)), ("visibility", "private"), _connector="OR"
                ),
                name="stays_private",
            ),
        ),
    ]
