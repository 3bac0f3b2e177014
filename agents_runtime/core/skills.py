"""What the engine needs from the registry of one owner's skills."""

from typing import Protocol


class Registry(Protocol): ...
