"""Turns a document into typed sections, and pydantic's complaints into problems with a line and a remedy."""

import bisect
import difflib
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from agents_runtime.language import effort
from agents_runtime.language.document import MAX_PROBLEMS, Document, InvalidDocument

MAX_COMPARED = 500
SYMBOLS_PER_SECTION = 8  # checking one takes as long as reading this much of a template

S = TypeVar("S", bound="Section")

_PLAIN_WORDS = {
    "missing": "is missing. Add it.",
    "model_type": "must be a mapping of keys to values.",
    "dict_type": "must be a mapping of keys to values.",
    "tuple_type": "must be a list.",
    "string_type": "must be text.",
    "int_parsing": "must be a whole number.",
    "int_type": "must be a whole number.",
    "string_too_short": "must not be empty.",
    "too_short": "needs {min_length} or more entries.",
    "too_long": "holds at most {max_length} entries.",
    "value_error": "{error}",
}


class Section(BaseModel):
    """A mapping with fixed keys. A key set to null is a key left out."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        effort.spend(SYMBOLS_PER_SECTION, on=given)
        known = cls.known_keys()
        unknown = [
            InitErrorDetails(
                type=PydanticCustomError("unknown_key", "is not a known key. {hint}", {"hint": suggest(key, known)}),
                loc=(key,),
                input=given[key],
            )
            for key in [key for key in given if key not in known][:MAX_PROBLEMS]
        ]
        if unknown:
            raise ValidationError.from_exception_data(cls.__name__, unknown)
        return {key: value for key, value in given.items() if value is not None}


def suggest(word: str, choices: Iterable[str]) -> str:
    if not effort.may_hint():
        return ""
    known = sorted(choices)
    at = max(0, min(bisect.bisect(known, word) - MAX_COMPARED // 2, len(known) - MAX_COMPARED))
    nearest = difflib.get_close_matches(word[:100], known[at : at + MAX_COMPARED], n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known[:30]) or '(none)'}."


def read_section(kind: type[S], document: Document) -> S:
    try:
        with effort.counted():
            return kind.model_validate(document.value)
    except effort.TooMuchEffort as error:
        raise InvalidDocument(document.source, [document.problem(document.find(error.culprit), str(error))]) from error
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)
        # pydantic also calls a list too short when all of its entries were refused.
        above_another = {error["loc"][:length] for error in errors for length in range(len(error["loc"]))}
        problems = [
            document.problem(tuple(part for part in error["loc"] if part != "[key]"), _in_plain_words(error))
            for error in errors
            if error["loc"] not in above_another
        ]
        raise InvalidDocument(document.source, problems) from invalid


def _in_plain_words(error: ErrorDetails) -> str:
    if wording := _PLAIN_WORDS.get(error["type"]):
        return wording.format(**error.get("ctx", {}))
    message = error["msg"].replace("Input should", "must").replace("String should", "must")
    return message if message.endswith((".", "?")) else f"{message}."
