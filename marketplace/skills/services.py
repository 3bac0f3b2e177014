from uuid import UUID

from django.db import transaction

from agents_runtime.core.skills import Skill, is_to_be_added
from marketplace.accounts.models import User
from marketplace.skills import queries
from marketplace.skills.models import Release, SkillVersion


@transaction.atomic
def add(
    *, owner_id: int, skill: Skill, after: Skill | None, run_id: UUID | None = None, release: Release | None = None
) -> None:
    lock_skills_of(owner_id)
    versions = [row.skill for row in queries.versions(owner_id=owner_id, name=skill.name)]
    if is_to_be_added(skill, after=after, versions=versions, skills_held=queries.newest(owner_id=owner_id).count()):
        SkillVersion.objects.create(
            owner_id=owner_id,
            name=skill.name,
            version=skill.version,
            content=skill.model_dump_json(),
            run_id=run_id,
            release=release,
        )


@transaction.atomic
def delete(*, owner_id: int, name: str) -> None:
    """With all its versions, and so with the approval of its hosts."""
    lock_skills_of(owner_id)
    queries.versions(owner_id=owner_id, name=name).delete()


def lock_skills_of(owner_id: int) -> None:
    User.objects.select_for_update(no_key=True).get(pk=owner_id)
