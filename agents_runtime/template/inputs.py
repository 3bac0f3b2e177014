"""The choices that a team offers its buyer at launch."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from agents_runtime.core.errors import BadInput
from agents_runtime.language.sections import Section, suggest
from agents_runtime.steps.roles import Label


class Input(Section):
    title: Label | None = None
    choices: dict[Label, str] = Field(min_length=1, max_length=20)  # each with a sentence that explains it
    default: str

    @model_validator(mode="after")
    def _default_is_a_choice(self) -> Self:
        if self.default not in self.choices:
            raise ValueError(f"has a default that is not one of its choices. {suggest(self.default, self.choices)}")
        return self


def chosen(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """A value for every input. Raises BadInput."""
    for name, value in given.items():
        if name not in offered:
            raise BadInput(f"This team has no input {name[:80]!r}. {suggest(name, offered)}")
        if value not in offered[name].choices:
            raise BadInput(f"{value[:80]!r} is not a choice of {name}. {suggest(value, offered[name].choices)}")
    return {name: given.get(name, each.default) for name, each in offered.items()}
