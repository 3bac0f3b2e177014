"""Who takes part in a chat: a role, a program that runs code, or a list of steps."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.language.snippets import Language
from agents_runtime.steps.base import Step, Steps  # noqa: F401 - pydantic looks here for the name in `Steps`
from agents_runtime.steps.roles import Label

Labels = Annotated[tuple[Label, ...], Field(max_length=50)]


class Execution(Section):
    languages: tuple[Language, ...] = Field(min_length=1, max_length=3)
    keeps: Template | None = None  # the file for code that names none
    timeout_s: float = Field(30, gt=0, le=600)


class Member(Section):
    role: str | None = None
    executes: Execution | None = None
    steps: Steps | None = None
    given_name: Label | None = Field(None, alias="name")
    does: str = Field("", max_length=500)  # for whoever chooses the speaker
    ask: Template | None = None
    listens: Labels = ()
    publishes: Template | None = None
    sees: Labels | None = None
    to: Labels | None = None

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if sum(each is not None for each in (self.role, self.executes, self.steps)) != 1:
            raise ValueError("needs exactly one of these keys: role, executes, steps.")
        if self.role is None and not self.given_name:
            raise ValueError("needs a `name`, since it is not a role.")
        if self.role is None and self.ask:
            raise ValueError("has an `ask`, which only a role can be given. Remove it.")
        return self

    @property
    def name(self) -> str:
        return self.given_name or self.role or ""

    def follows(self, kind: str) -> bool:
        if self.sees is None and not self.listens:
            return True
        return kind in self.listens or kind in (self.sees or ())


def _in_full(given: Any) -> Any:
    return {"role": given} if isinstance(given, str) else given


Members = Annotated[tuple[Annotated[Member, BeforeValidator(_in_full)], ...], Field(min_length=1, max_length=20)]
