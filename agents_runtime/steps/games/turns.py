"""What a game's rules may give back from one turn. They are a stranger's program, so all of it is checked."""

import json
import math
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from agents_runtime.core.model import JsonSchema
from agents_runtime.core.text import printable
from agents_runtime.language.document import Unquoted
from agents_runtime.language.schemas import Schema
from agents_runtime.language.sections import suggest

MAX_DEPTH = 30

Identifier = Annotated[str, Field(pattern=r"^\w{1,60}$")]
Text = Annotated[str, Field(min_length=1, max_length=20_000)]


class Misshapen(Exception):
    """The message says how, for the rules' creator."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")


class Told(_Part):
    speaker: str | None  # None: the narrator
    text: Text
    to: list[str] | None = Field(max_length=100)  # None: everyone

    def reaches(self, player: str) -> bool:
        return self.to is None or player == self.speaker or player in self.to


class Marked(_Part):
    name: Identifier
    text: Text
    data: dict[str, Any]


class Prompted(_Part):
    player: str
    text: Text
    legal: JsonSchema | None  # None: any text
    max_tokens: int | None = Field(ge=1, le=1_000_000)


class Trial(_Part):
    name: Identifier
    function: Identifier
    arguments: list[Any]


class Turn(_Part):
    """All but the state, which is journalled as its changes."""

    messages: list[Told] = Field(max_length=200)
    milestones: list[Marked] = Field(max_length=200)
    asks: list[Prompted] = Field(max_length=50)
    trials: list[Trial] = Field(max_length=10)
    then: Identifier | None = None
    is_over: bool = False
    result: Any = None

    @property
    def movers(self) -> list[str]:
        return [*(each.player for each in self.asks), *(each.name for each in self.trials)]

    @model_validator(mode="after")
    def _goes_on_or_ends(self) -> Self:
        if self.is_over and self.movers:
            raise ValueError("it ends the game and also asks for a move")
        if not self.is_over and not (self.movers and self.then):
            raise ValueError("it must call game.end(), or else game.ask() or game.trial() and also game.then()")
        if len(set(self.movers)) < len(self.movers):
            raise ValueError("it asks for two moves under one name")
        return self


def read_value(printed: bytes) -> Any:
    try:
        return _storable(json.loads(printed), MAX_DEPTH)
    except (ValueError, RecursionError) as error:
        raise Misshapen("its output is not JSON") from error


def read_turn(printed: bytes, players: Sequence[str]) -> tuple[Turn, dict[str, Any]]:
    """Returns the turn and the new state."""
    given = read_value(printed)
    if not (isinstance(given, dict) and isinstance(state := given.pop("state", None), dict)):
        raise Misshapen("game.state is not a dict")
    try:
        turn = Turn.model_validate(given)
        for schema in {json.dumps(each.legal): each.legal for each in turn.asks if each.legal is not None}.values():
            _require_schema(schema)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise Misshapen(f"{place}: {first['msg']}".replace("Value error, ", "").removeprefix(": ")) from invalid
    named = [each.player for each in turn.asks]
    named += [name for each in turn.messages for name in (each.speaker, *(each.to or ())) if name is not None]
    for name in named:
        if name not in players:
            raise Misshapen(f"{name[:80]!r} is not one of the players. {suggest(name, players)}")
    return turn, state


def _storable(value: Any, levels: int) -> Any:
    if levels < 0:
        raise Misshapen(f"a value is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, dict):
        return {printable(key): _storable(item, levels - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, levels - 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise Misshapen("a number is not finite")
    return printable(value) if isinstance(value, str) else value


def _require_schema(schema: JsonSchema) -> None:
    """Holds it to the same limits as a schema in a team file."""
    try:
        TypeAdapter(Schema).validate_python(_as_in_yaml(schema))
    except ValidationError as invalid:
        raise Misshapen(f"a move's schema {invalid.errors()[0]['msg'].removeprefix('Value error, ')}") from invalid


def _as_in_yaml(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_in_yaml(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_in_yaml(item) for item in value]
    return Unquoted(json.dumps(value)) if isinstance(value, int | float) else value
