"""What a buyer asks for, and what the engine is given to do it with."""

from dataclasses import dataclass, field

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import RunStarted
from agents_runtime.core.journal import Blobs, Entry, Journal
from agents_runtime.core.model import Models
from agents_runtime.core.sandbox import Sandbox
from agents_runtime.core.text import well_formed
from agents_runtime.effects.limits import RunLimits
from agents_runtime.template import Team

MAX_GOAL_CHARS = 8_000
OPENING_KEY = ":started"
CLOSING_KEY = ":ended"


@dataclass(frozen=True)
class Order:
    team: Team
    goal: str
    cap_micros: int
    accept: str | None = None

    def opening(self) -> Entry:
        """The journal's first entry. It keeps the team's text, so a run finishes on the version it began with."""
        event = RunStarted(team=self.team.name, goal=self.goal, cap_micros=self.cap_micros)
        return Entry(key=OPENING_KEY, event=event, private={"template": self.team.text, "accept": self.accept})


@dataclass(frozen=True)
class Means:
    models: Models
    journal: Journal
    blobs: Blobs
    sandbox: Sandbox
    limits: RunLimits = field(default_factory=RunLimits)


def clean_goal(goal: str) -> str:
    goal = goal.replace("\r\n", "\n").strip()
    if not goal:
        raise BadInput("The goal is empty. Say what you want built.")
    if len(goal) > MAX_GOAL_CHARS:
        raise BadInput(f"The goal has {len(goal):,} characters. Shorten it to {MAX_GOAL_CHARS:,} or fewer.")
    if "\x00" in goal or goal != well_formed(goal):
        raise BadInput("The goal holds a NUL or bytes that are not UTF-8 text. Remove them.")
    return goal
