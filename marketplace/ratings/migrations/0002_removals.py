from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0001_initial")]
    operations = [
        migrations.AddField(model_name="rating", name="removed_at", field=models.DateTimeField(null=True)),
        migrations.AddField(model_name="rating", name="reply_removed_at", field=models.DateTimeField(null=True)),
    ]
