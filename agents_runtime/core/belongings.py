from dataclasses import dataclass, field

from agents_runtime.core.hiring import Hiring
from agents_runtime.core.memory import Memory
from agents_runtime.core.skills import Registry
from agents_runtime.core.tools import Toolbox


@dataclass(frozen=True)
class Belongings:
    """What is the buyer's own and outlasts a run."""

    tools: Toolbox = field(default_factory=Toolbox)
    memory: Memory | None = None
    skills: Registry | None = None
    hiring: Hiring | None = None
