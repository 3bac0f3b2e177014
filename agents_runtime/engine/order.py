"""What a buyer asks for, and what the engine is given to do it with."""

from dataclasses import dataclass, field

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import RunStarted
from agents_runtime.core.journal import Blobs, Entry, Journal
from agents_runtime.core.model import Models
from agents_runtime.core.sandbox import Sandbox
from agents_runtime.core.text import well_formed
from agents_runtime.effects.limits import RunLimits
from agents_runtime.engine.terms import Terms
from agents_runtime.steps.scope import BUYER
from agents_runtime.template import Team
from agents_runtime.template.input_files import paths_in
from agents_runtime.template.inputs import chosen
from agents_runtime.verify.acceptance import Acceptance

MAX_GOAL_CHARS = 8_000
OPENING_KEY = ":started"
CLOSING_KEY = ":ended"


@dataclass(frozen=True)
class Order:
    team: Team
    goal: str
    cap_micros: int
    accept: str | None = None  # one more command for `terms.checks`
    terms: Terms = field(default_factory=Terms)

    @classmethod
    def from_opening(cls, opening: Entry, team: Team) -> "Order":
        assert isinstance(opening.event, RunStarted)
        terms = Terms.model_validate(opening.private.get("terms", {}))
        return cls(team, opening.event.goal, opening.event.cap_micros, opening.private.get("accept"), terms)

    @property
    def inputs(self) -> dict[str, str]:
        return chosen(self.team.inputs, self.terms.inputs)

    @property
    def has_project(self) -> bool:
        """Whether it begins with files besides its inputs, which are only material to work from."""
        return bool(self.terms.files.keys() - paths_in(self.team.inputs, self.inputs).values())

    @property
    def is_closed(self) -> bool:
        return self.team.prompts == "closed" and not self.terms.shows_prompts

    @property
    def people(self) -> dict[str, str]:
        offered = [name for name, role in self.team.roles.items() if role.person and self.terms.attended]
        return dict.fromkeys(offered, BUYER) | self.terms.people

    @property
    def acceptance(self) -> Acceptance:
        checks = self.terms.checks
        return checks.model_copy(update={"commands": (*checks.commands, self.accept)}) if self.accept else checks

    def opening(self) -> Entry:
        """The journal's first entry. It keeps the team's text, so a run finishes on the version it began with."""
        event = RunStarted(
            team=self.team.name, goal=self.goal, cap_micros=self.cap_micros, inputs=self.inputs, files=self.terms.files
        )
        terms = self.terms.model_dump(mode="json", exclude_defaults=True)
        return Entry(
            key=OPENING_KEY, event=event, private={"template": self.team.text, "accept": self.accept, "terms": terms}
        )


@dataclass(frozen=True)
class Means:
    models: Models
    journal: Journal
    blobs: Blobs
    sandbox: Sandbox
    limits: RunLimits = field(default_factory=RunLimits)
    belongings: Belongings = field(default_factory=Belongings)
    # Somebody else's than the buyer's, so they are no part of the order, and no entry holds them.
    sealed_checks: Acceptance = field(default_factory=Acceptance)


def clean_goal(goal: str) -> str:
    return clean_text(goal, "goal", MAX_GOAL_CHARS, "Say what you want built.")


def clean_text(text: str, name: str, max_chars: int, if_empty: str) -> str:
    """Something that a buyer typed for the team to read."""
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise BadInput(f"The {name} is empty. {if_empty}")
    if len(text) > max_chars:
        raise BadInput(f"The {name} has {len(text):,} characters. Shorten it to {max_chars:,} or fewer.")
    if "\x00" in text or text != well_formed(text):
        raise BadInput(f"The {name} holds a NUL or bytes that are not UTF-8 text. Remove them.")
    return text
