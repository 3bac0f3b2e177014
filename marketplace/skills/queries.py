from django.db.models import QuerySet

from marketplace.skills.models import SkillVersion


def newest(*, owner_id: int) -> QuerySet[SkillVersion]:
    """The version in use of each skill, the last to be made first."""
    in_use = SkillVersion.objects.filter(owner_id=owner_id).order_by("name", "-version").distinct("name")
    return SkillVersion.objects.filter(pk__in=in_use.values("pk")).order_by("-pk")


def versions(*, owner_id: int, name: str) -> QuerySet[SkillVersion]:
    return SkillVersion.objects.filter(owner_id=owner_id, name=name).order_by("version")
