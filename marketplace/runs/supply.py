"""Which models the store can use at this moment."""

import logging
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from agents_runtime.core.errors import BadInput
from agents_runtime.core.model import ModelSpec
from agents_runtime.local_model import choice, status
from agents_runtime.providers import settings as model_settings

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
    try:
        configured = model_settings.configured()
    except BadInput as error:
        logger.error("The model settings cannot be used: %s", error)
        # Locally the buyer is the operator. Elsewhere the settings are none of a buyer's business.
        return Supply("failed", str(error) if settings.LOCAL_MODE else "The store's models are not set up.", {})
    if configured:
        return Supply("ready", "", configured)
    if local := status.read():
        return Supply(local.state, local.detail, choice.endpoints(name=local.name, port=local.port))
    return Supply("failed", "No model is set up. The operator must set AGENTSTORE_MODEL and its URL and price.", {})
