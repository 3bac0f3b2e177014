"""What a team asks its buyer for at launch. A value travels and is stored as text; templates get it in its type."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import well_formed
from agents_runtime.language.sections import Section, suggest
from agents_runtime.steps.roles import Label
from agents_runtime.workspace.files import MAX_TOTAL_BYTES

MAX_TEXT_CHARS = 8_000
MAX_NUMBER = 10**15  # a float holds every whole number up to this

InputType = Literal["choice", "text", "number", "integer", "boolean", "file"]
Value = str | int | float | bool

_OWN_KEYS: dict[str, tuple[InputType, ...]] = {
    "choices": ("choice",),
    "min": ("number", "integer"),
    "max": ("number", "integer"),
    "max_length": ("text",),
    "multiline": ("text",),
    "extensions": ("file",),
    "max_mib": ("file",),
}
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(("false", "no", "off", "0"), "false")
_NUMBER = re.compile(r"[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})(e[+-]?[0-9]{1,3})?", re.IGNORECASE)


def _extension(text: str) -> str:
    if not re.fullmatch(r"\.?[a-z0-9]{1,10}(\.[a-z0-9]{1,10})?", text.lower()):
        raise ValueError("must be the end of a file's name, such as csv.")
    return text.lower().removeprefix(".")


class Input(Section):
    type: InputType = "choice"
    title: Label | None = None
    description: str = Field("", max_length=500)
    default: str | None = None  # without one it is required
    choices: dict[Label, str] = Field({}, min_length=1, max_length=20)  # each with a sentence that explains it
    min: float | None = Field(None, ge=-MAX_NUMBER, le=MAX_NUMBER)
    max: float | None = Field(None, ge=-MAX_NUMBER, le=MAX_NUMBER)
    max_length: int = Field(MAX_TEXT_CHARS, ge=1, le=MAX_TEXT_CHARS)
    multiline: bool = False
    extensions: tuple[Annotated[str, AfterValidator(_extension)], ...] = Field((), max_length=20)
    max_mib: int = Field(MAX_TOTAL_BYTES // MIB, ge=1, le=MAX_TOTAL_BYTES // MIB)

    @model_validator(mode="after")
    def _agrees_with_its_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError("needs `choices`, or a `type`: text, number, integer, boolean or file.")
        for key, types in _OWN_KEYS.items():
            if key in self.model_fields_set and self.type not in types:
                raise ValueError(f"has `{key}`, which is only for the type {' or '.join(types)}. Remove it.")
        for bound in (self.min, self.max):
            if self.type == "integer" and bound is not None and not bound.is_integer():
                raise ValueError("is an integer, so its `min` and `max` must be whole numbers.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a `min` above its `max`.")
        if self.default is not None:
            self._require_usable(self.default)
        return self

    def _require_usable(self, default: str) -> None:
        if self.type == "choice" and default not in self.choices:
            raise ValueError(f"has a default that is not one of its choices. {suggest(default, self.choices)}")
        if self.type == "file" and default:
            raise ValueError('is a file, so its only default is "", which makes it optional.')
        try:
            self.clean(default, called="it")
        except BadInput as error:
            raise ValueError(f"has a default that does not fit: {error}") from error

    @property
    def is_required(self) -> bool:
        return self.default is None

    @property
    def takes(self) -> str:
        """Its type and bounds in words, such as "a whole number from 1 to 5"."""
        match self.type:
            case "choice":
                return f"one of {', '.join(self.choices)}"
            case "text":
                return f"text of up to {self.max_length:,} characters"
            case "boolean":
                return "yes or no"
            case "file":
                kinds = " or ".join(f".{each}" for each in self.extensions)
                return f"a {kinds} file of up to {self.max_mib} MiB".replace("  ", " ")
        return ("a whole number" if self.type == "integer" else "a number") + _span(self.min, self.max)

    def clean(self, text: str, *, called: str) -> str:
        """The one spelling of this value, as it is stored. Raises BadInput, which names the input as `called`."""
        if self.type == "choice":
            if text not in self.choices:
                raise BadInput(f"{text[:80]!r} is not a choice of {called}. {suggest(text, self.choices)}")
            return text
        text = text.replace("\r\n", "\n").strip()
        if not text and self.is_required:
            raise self.missing(called)
        if "\x00" in text or text != well_formed(text):
            raise BadInput(f"{called} holds a NUL or bytes that are not UTF-8 text. Remove them.")
        if self.type in ("text", "file"):
            if len(text) > self.max_length:
                raise BadInput(f"{called} has {len(text):,} characters. Shorten it to {self.max_length:,} or fewer.")
            return text
        spelling = _TRUTHS.get(text.lower()) if self.type == "boolean" else self._number(text)
        if spelling is None:
            raise BadInput(f"{called} must be {self.takes}, not {text[:80]!r}.")
        return spelling

    def missing(self, called: str) -> BadInput:
        return BadInput(f"{called} is required. Give {self.takes}.")

    def _number(self, text: str) -> str | None:
        if not _NUMBER.fullmatch(text):
            return None
        number = float(text)
        least, most = -MAX_NUMBER if self.min is None else self.min, MAX_NUMBER if self.max is None else self.max
        fits = least <= number <= most and (self.type == "number" or number.is_integer())
        return str(_plain(number)) if fits else None

    def typed(self, value: str) -> Value:
        if self.type == "boolean":
            return value == "true"
        return _plain(float(value)) if self.type in ("number", "integer") else value


def _plain(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def _span(least: float | None, most: float | None) -> str:
    if least is not None and most is not None:
        return f" from {_plain(least)} to {_plain(most)}"
    if least is not None:
        return f" of at least {_plain(least)}"
    return "" if most is None else f" of at most {_plain(most)}"


def chosen(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """A value for every input. Raises BadInput."""
    values = cleaned(offered, given)
    for name, each in offered.items():
        if name not in values:
            if each.default is None:
                raise each.missing(name)
            values[name] = each.clean(each.default, called=name)
    return {name: values[name] for name in offered}


def preset(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """Values that are kept for later launches: any may be left out, and none is a file. Raises BadInput."""
    for name in given:
        if name in offered and offered[name].type == "file":
            raise BadInput(f"{name} is a file, which can only be given at launch.")
    return cleaned(offered, given)


def still_valid(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """Those of another version's values that `preset` would take for this one."""
    kept: dict[str, str] = {}
    for name, value in given.items():
        try:
            kept |= preset(offered, {name: value})
        except BadInput:
            continue
    return kept


def typed(offered: Mapping[str, Input], values: Mapping[str, str]) -> dict[str, Any]:
    """What templates see, from what `chosen` gave."""
    return {name: offered[name].typed(value) for name, value in values.items()}


def cleaned(offered: Mapping[str, Input], given: Mapping[str, str]) -> dict[str, str]:
    """Only those that were given. Raises BadInput."""
    for name in given:
        if name not in offered:
            raise BadInput(f"This team has no input {name[:80]!r}. {suggest(name, offered)}")
    return {name: offered[name].clean(value, called=name) for name, value in given.items()}
