"""One owner's skills, as the engine's Registry."""

from dataclasses import dataclass
from uuid import UUID

from agents_runtime.core.skills import Registry, Skill
from marketplace import database
from marketplace.skills import queries, services
from marketplace.skills.models import Release


@dataclass(frozen=True)
class _Rows:
    owner_id: int
    run_id: UUID

    async def latest(self) -> list[Skill]:
        rows = queries.newest(owner_id=self.owner_id).exclude(release__state=Release.State.TAKEN_DOWN)
        return await database.call(lambda: sorted((row.skill for row in rows), key=lambda skill: skill.name))

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        await database.call(lambda: services.add(owner_id=self.owner_id, run_id=self.run_id, skill=skill, after=after))


def of_owner(*, owner_id: int, run_id: UUID) -> Registry:
    return _Rows(owner_id, run_id)
