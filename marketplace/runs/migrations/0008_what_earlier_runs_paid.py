from django.db import migrations

# Before there were fees, a run's buyer paid what it spent.
FILL = "UPDATE runs_run SET paid_micros = spent_micros WHERE ended_at IS NOT NULL"


class Migration(migrations.Migration):
    dependencies = [("runs", "0007_deals")]
    operations = [migrations.RunSQL(FILL, migrations.RunSQL.noop)]
