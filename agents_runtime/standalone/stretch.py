"""Takes a run that is kept in a folder as far as it can go without a person."""

from dataclasses import replace

from agents_runtime.core.events import RunEnded
from agents_runtime.effects.halt import Halt
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.run import advance
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.providers.connections import Connections
from agents_runtime.providers.settings import Endpoints
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.standalone import belongings, hiring


async def advance_in(folder: RunFolder, order: Order, endpoints: Endpoints, halt: Halt) -> RunEnded:
    connections = Connections()
    try:
        means = Means(
            connections.models(endpoints), folder, folder, Bubblewrap(), belongings=belongings.for_team(order.team)
        )
        agency = hiring.LocalAgency(folder, means, halt)
        return await advance(order, replace(means, belongings=replace(means.belongings, hiring=agency)), halt)
    finally:
        await connections.aclose()
