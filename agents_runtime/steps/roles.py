from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from agents_runtime.core.model import Tier
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section

Label = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]


class Rule(Section):
    """A reply that costs nothing. Both templates can use `message`: what the role was last told."""

    when: Expression | None = None
    say: Template


class Role(Section):
    instructions: str = Field("", min_length=1, max_length=20_000)
    model: Tier = "smart"
    prefers: Label | None = None  # a model by name, used in place of the tier's where the operator lists it
    title: Label | None = None
    person: bool = False  # a buyer who takes questions plays it
    replies: tuple[Rule, ...] = Field((), max_length=50)

    @field_validator("title", mode="before")
    @classmethod
    def _unfolded(cls, title: Any) -> Any:
        """A folded YAML scalar ends in a line break."""
        return title.rstrip("\n") if isinstance(title, str) else title

    @model_validator(mode="after")
    def _can_always_reply(self) -> Self:
        if not self.instructions and all(rule.when for rule in self.replies):
            raise ValueError("needs `instructions`, or `replies` whose last rule has no `when`.")
        return self


def display_name(name: str, role: Role) -> str:
    return role.title or name
