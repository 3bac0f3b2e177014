from django.db import models
from django.db.models import Q

from agents_runtime.core.model import Tier
from agents_runtime.providers.settings import DEFAULT_CONTEXT_TOKENS, DEFAULT_OUTPUT_TOKENS, TIERS

_NO_PRICE = Q(input_micros=None, output_micros=None, cache_read_micros=None, cache_write_micros=None)
_A_PRICE = Q(input_micros__isnull=False, output_micros__isnull=False, input_micros__gt=0, output_micros__gt=0)


class Tariff(models.Model):
    """All that the console says of one model, in one row, since every page reads this table.

    With a `url` it is a model of the store's own. Without, it amends the model of that name in the settings.
    """

    class Api(models.TextChoices):
        OPENAI = "openai", "OpenAI-compatible"
        ANTHROPIC = "anthropic", "Anthropic"

    name = models.TextField(unique=True)
    serves_smart = models.BooleanField(default=False)
    serves_fast = models.BooleanField(default=False)

    # Per million tokens.
    input_micros = models.PositiveBigIntegerField(null=True)
    output_micros = models.PositiveBigIntegerField(null=True)
    cache_read_micros = models.PositiveBigIntegerField(null=True)
    cache_write_micros = models.PositiveBigIntegerField(null=True)

    url = models.TextField(blank=True)
    api = models.CharField(max_length=20, choices=Api, default=Api.OPENAI)
    sealed_key = models.TextField(blank=True)  # the url is sealed in with it, so editing a row cannot redirect it
    # Where buyers' own keys are taken for it. If the model moves from there, none is until the operator lists it again.
    own_keys_url = models.TextField(blank=True, db_default="", default="")
    context_tokens = models.PositiveIntegerField(default=DEFAULT_CONTEXT_TOKENS)
    max_output_tokens = models.PositiveIntegerField(default=DEFAULT_OUTPUT_TOKENS)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=_A_PRICE | (_NO_PRICE & Q(url="")), name="every_model_has_a_price"),
            models.UniqueConstraint(fields=["serves_smart"], condition=Q(serves_smart=True), name="one_smart_model"),
            models.UniqueConstraint(fields=["serves_fast"], condition=Q(serves_fast=True), name="one_fast_model"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def tiers(self) -> list[Tier]:
        return [tier for tier in TIERS if getattr(self, f"serves_{tier}")]
