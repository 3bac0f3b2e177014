from django.db import models

from marketplace.catalog.models import Listing, Version
from marketplace.runs.models import Run


class Reckoning(models.Model):
    """When a listing's typical cost was last worked out, so that only those with news are worked out again."""

    listing = models.OneToOneField(Listing, on_delete=models.CASCADE, primary_key=True, related_name="reckoning")
    version = models.ForeignKey(Version, on_delete=models.CASCADE, related_name="+")
    made_at = models.DateTimeField()
    settled_before = models.DateTimeField()  # every run launched earlier had ended

    def __str__(self) -> str:
        return f"reckoning of {self.listing}"


class Sample(models.Model):
    """The run that a creator shows on their listing, for as long as the link that they chose it under works."""

    listing = models.OneToOneField(Listing, on_delete=models.CASCADE, primary_key=True, related_name="sample")
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    share_token = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"sample of {self.listing}"
