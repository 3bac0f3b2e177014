from django.db import models
from django.db.models.functions import Now

from agents_runtime.core.skills import Skill
from marketplace.accounts.models import User


class SkillVersion(models.Model):
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=40)
    version = models.PositiveIntegerField()
    content = models.TextField()  # JSON, as text: a test may hold a NUL, which jsonb refuses
    run_id = models.UUIDField()  # of the run that made it
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name", "version"], name="one_skill_per_version")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    @property
    def skill(self) -> Skill:
        return Skill.model_validate_json(self.content)
