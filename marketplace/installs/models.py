import uuid

from django.db import models
from django.db.models.functions import Now

from agents_runtime.core.tools import Grants
from marketplace.accounts.models import Party
from marketplace.catalog.models import Listing, Version
from marketplace.organisations.models import Organisation
from marketplace.pricing.prices import Price


class Install(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    party = models.ForeignKey(Party, on_delete=models.CASCADE, related_name="installs", db_index=False)
    listing = models.ForeignKey(Listing, on_delete=models.PROTECT, related_name="installs")
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="installs")
    granted = models.JSONField(default=dict)
    inputs = models.JSONField(default=dict)
    cap_micros = models.BigIntegerField()
    price_tag = models.CharField(max_length=60, db_default="", default="", blank=True)  # of the price agreed to
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["party", "listing"], name="one_install_per_party")]

    def __str__(self) -> str:
        return f"install of {self.version}"

    @property
    def organisation(self) -> Organisation | None:
        return getattr(self.party, "organisation", None)

    @property
    def place(self) -> str:
        return f"the agents of {self.organisation}" if self.organisation else "your agents"

    @property
    def price(self) -> Price:
        return Price.from_tag(self.price_tag)

    @property
    def is_repriced(self) -> bool:
        return self.price != Price.of(self.listing)

    @property
    def grants(self) -> Grants:
        return Grants.model_validate(self.granted)
