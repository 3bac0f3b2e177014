"""The end of a run, for a team that declares memory."""

from agents_runtime.engine.order import Order
from agents_runtime.steps.scope import Scope


async def reflect(order: Order, scope: Scope, outcome: str) -> None:
    """Never changes how the run ends. `outcome` says that in words."""
