"""Which models the store can use at this moment."""

import logging
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.db import Error as DatabaseError

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec
from agents_runtime.local_model import choice, status
from agents_runtime.providers import settings as model_settings
from marketplace.tariffs import queries as tariffs

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Supply:
    """While the local model is `preparing`, runs are taken and wait in the queue."""

    state: Literal["ready", "preparing", "failed"]
    detail: str
    endpoints: model_settings.Endpoints

    @property
    def specs(self) -> dict[str, ModelSpec]:
        return {tier: endpoint.spec for tier, endpoint in self.endpoints.items()}


def current() -> Supply:
    """As `read`, for pages and the health check, which must still answer when the database does not."""
    try:
        return read()
    except DatabaseError as error:
        logger.error("The store's models cannot be read: %s", error)
        return Supply("failed", "The store's database cannot be reached.", {})


def read() -> Supply:
    """Makes one query, so an event loop must ask through `database.call`."""
    try:
        return _from(tariffs.lineup())
    except BadInput as error:
        logger.error("The model settings cannot be used: %s", error)
        # Locally the buyer is the operator. Elsewhere the settings are none of a buyer's business.
        return Supply("failed", str(error) if settings.LOCAL_MODE else "The store's models are not set up.", {})


def _from(lineup: tariffs.Lineup) -> Supply:
    chosen = lineup.chosen()
    if configured := model_settings.configured():
        return Supply("ready", "", lineup.priced({**configured, **chosen}))
    local = status.read() if len(chosen) < len(model_settings.TIERS) else None
    if local and not (chosen and local.state == "failed"):
        endpoints = {**choice.endpoints(name=local.name, port=local.port), **lineup.priced(chosen)}
        return Supply(local.state, local.detail, endpoints)
    if only_one := next(iter(chosen.values()), None):
        return Supply("ready", "", lineup.priced({tier: chosen.get(tier, only_one) for tier in model_settings.TIERS}))
    return Supply("failed", "No model is set up. The operator must set AGENTSTORE_MODEL and its URL and price.", {})
