from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Tariff",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                ("serves_smart", models.BooleanField(default=False)),
                ("serves_fast", models.BooleanField(default=False)),
                ("input_micros", models.PositiveBigIntegerField(null=True)),
                ("output_micros", models.PositiveBigIntegerField(null=True)),
                ("cache_read_micros", models.PositiveBigIntegerField(null=True)),
                ("cache_write_micros", models.PositiveBigIntegerField(null=True)),
                ("url", models.TextField(blank=True)),
                (
                    "api",
                    models.CharField(
                        choices=[("openai", "OpenAI-compatible"), ("anthropic", "Anthropic")],
                        default="openai",
                        max_length=20,
                    ),
                ),
                ("sealed_key", models.TextField(blank=True)),
                ("context_tokens", models.PositiveIntegerField(default=32768)),
                ("max_output_tokens", models.PositiveIntegerField(default=8192)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("input_micros__gt", 0),
                                ("input_micros__isnull", False),
                                ("output_micros__gt", 0),
                                ("output_micros__isnull", False),
                            ),
                            models.Q(
                                ("cache_read_micros", None),
                                ("cache_write_micros", None),
                                ("input_micros", None),
                                ("output_micros", None),
                                ("url", ""),
                            ),
                            _connector="OR",
                        ),
                        name="every_model_has_a_price",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("serves_smart", True)), fields=("serves_smart",), name="one_smart_model"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("serves_fast", True)), fields=("serves_fast",), name="one_fast_model"
                    ),
                ],
            },
        ),
    ]
