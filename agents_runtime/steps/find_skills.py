"""`find_skills`: lists the owner's skills, those most like a text first."""

import re
from typing import Any

from pydantic import Field

from agents_runtime.core.skills import MAX_SKILLS, Skill
from agents_runtime.language.rendering import Template
from agents_runtime.steps import skills
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope

MAX_READ_CHARS = 10_000
STEM_CHARS = 5
RELATED = 2  # one word of a name, or two of a description

_FILLER = {"and", "are", "for", "from", "given", "how", "into", "its", "that", "the", "this", "what", "with"}


class FindSkills(Step):
    kind = "find_skills"

    find_skills: Template
    limit: int = Field(10, ge=1, le=MAX_SKILLS)

    def inspect_own(self, lint: Lint) -> set[str]:
        lint.at("find_skills").tool(skills.SKILLS)
        lint.at("find_skills").uses(self.find_skills)
        return set()

    async def perform(self, scope: Scope) -> list[dict[str, Any]]:
        wanted = _stems(self.find_skills.render(scope.visible))
        owned = (await skills.library(scope, "skills")).values()
        ranked = sorted(owned, key=lambda skill: -_likeness(skill, wanted))[: self.limit]
        return [{**skill.as_json(), "is_related": _likeness(skill, wanted) >= RELATED} for skill in ranked]


def _likeness(skill: Skill, wanted: set[str]) -> int:
    return RELATED * len(wanted & _stems(skill.name)) + len(wanted & _stems(skill.description))


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]{3,}", text[:MAX_READ_CHARS].casefold())) - _FILLER
    return {word.removesuffix("s")[:STEM_CHARS] for word in words}
