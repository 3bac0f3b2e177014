from typing import Annotated

from pydantic import Field

from agents_runtime.core.model import Tier
from agents_runtime.language.sections import Section

Label = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]


class Role(Section):
    instructions: str = Field(min_length=1, max_length=20_000)
    model: Tier = "smart"
    title: Label | None = None


def display_name(name: str, role: Role) -> str:
    return role.title or name
