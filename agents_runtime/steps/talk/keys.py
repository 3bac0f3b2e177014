"""What a team file can say under `chat`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agents_runtime.language.counts import Count, between
from agents_runtime.language.rendering import Expression, Template
from agents_runtime.language.sections import Section
from agents_runtime.language.snippets import Language
from agents_runtime.steps.roles import Label
from agents_runtime.steps.talk.members import Labels, Member, Members
from agents_runtime.steps.window import DEFAULT_HISTORY_TOKENS

DEFAULT_PATIENCE = 3
TOPIC = "topic"  # the kind of the message that a chat opens with
VARIABLE = "conversation"

Chars = Annotated[Count | None, between(20, 20_000)]


class Speaker(Section):
    order: Literal["round_robin", "subscription"] | None = None
    by: str | None = None
    rule: Expression | None = None

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(each is not None for each in (self.order, self.by, self.rule)) != 1:
            raise ValueError("needs exactly one of these keys: by, rule.")
        return self


def _speaker_in_full(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    if given not in ("round_robin", "subscription"):
        raise ValueError("must be round_robin, subscription, {by: ROLE} or {rule: EXPRESSION}.")
    return {"order": given}


class Stop(Section):
    by: Labels = Field(min_length=1)
    word: str = Field("TERMINATE", pattern=r"^\w([\w -]{0,38}\w)?$")


class Summary(Section):
    by: str
    ask: Template = Template("Sum up what the conversation settled, and what is still open.")
    max_chars: Chars = None


class History(Section):
    tokens: Annotated[Count, between(100, 1_000_000)] = Count(DEFAULT_HISTORY_TOKENS)
    latest: int = Field(4, ge=1, le=1_000)  # turns that stay whatever their size
    summary_by: str | None = None


class Conversation(Section):
    members: Members
    topic: Template
    carry: tuple[Expression, ...] = Field((), max_length=20)
    speaker: Annotated[Speaker, BeforeValidator(_speaker_in_full)] = Field(
        default_factory=lambda: Speaker(order="round_robin")
    )
    first: Label | None = None
    transitions: dict[Label, Labels] = {}
    repeats: bool = True
    max_turns: Annotated[Count, between(1, 1_000)] = Count(6)
    max_tokens: Annotated[Count | None, between(1, 1_000_000)] = None
    max_chars: Chars = None
    stop: Stop | None = None
    until: Expression | None = None
    patience: int | None = Field(None, ge=0, le=1_000)
    if_unusable: Literal["fail", "end"] = "fail"
    history: History = Field(default_factory=lambda: History.model_validate({}))
    summary: Summary | None = None

    @property
    def by_name(self) -> dict[str, Member]:
        return {member.name: member for member in self.members}

    @property
    def languages(self) -> set[Language]:
        return {language for member in self.members if member.executes for language in member.executes.languages}

    @property
    def roles(self) -> list[str]:
        aside = [self.speaker.by, self.history.summary_by, self.summary.by if self.summary else None]
        return [role for role in (*(member.role for member in self.members), *aside) if role]

    @property
    def most_stale_turns(self) -> int:
        """Zero is no limit. Roles that simply take a set number of turns get all of them."""
        if self.patience is not None:
            return self.patience
        is_plain = self.speaker.order == "round_robin" and all(member.role for member in self.members)
        return 0 if is_plain and not self.stop and not self.until else DEFAULT_PATIENCE
