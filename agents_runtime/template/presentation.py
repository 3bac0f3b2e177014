"""The keys of a team file that say how a store presents it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from agents_runtime.language.sections import Section

MAX_README_CHARS = 20_000

Category = Literal["software", "writing", "research", "data", "business", "games", "automation", "other"]
Licence = Literal["MIT", "Apache-2.0", "BSD-3-Clause", "CC0-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "GPL-3.0-only"]


def _tag(text: str) -> str:
    if not re.fullmatch(r"[^\W_]([\w +#.-]{0,28}[\w+#])?", text):
        raise ValueError("must be a word or two, of up to 30 letters, digits, spaces and hyphens.")
    return text.lower()


class Presentation(Section):
    readme: str = Field("", max_length=MAX_README_CHARS)  # Markdown
    category: Category = "other"
    tags: tuple[Annotated[str, AfterValidator(_tag)], ...] = Field((), max_length=10)
    licence: Licence | None = None  # without one, nobody else may fork it
    prompts: Literal["open", "closed"] = "open"
