"""What the engine needs from the place where one buyer's install of a team keeps its memories."""

from typing import Protocol


class Memory(Protocol): ...
