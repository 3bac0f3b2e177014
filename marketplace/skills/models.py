import uuid

from django.db import models
from django.db.models.functions import Now

from agents_runtime.core.skills import Skill
from marketplace.accounts.models import User


class Release(models.Model):
    """One version of a skill, copied out of its owner's registry for anyone to add to theirs."""

    class State(models.TextChoices):
        IN_REVIEW = "in_review"
        APPROVED = "approved"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"  # the copies that people hold go on working
        TAKEN_DOWN = "taken_down"  # they do not

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    publisher = models.ForeignKey(User, on_delete=models.PROTECT, related_name="skill_releases", db_index=False)
    name = models.CharField(max_length=40)
    description = models.TextField()
    content = models.TextField()
    digest = models.CharField(max_length=64)
    licence = models.CharField(max_length=40)
    state = models.CharField(max_length=20, choices=State, default=State.IN_REVIEW)
    rejected_for = models.TextField(blank=True)  # or taken down for
    submitted_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["publisher", "digest"], condition=~models.Q(state="withdrawn"), name="one_release_per_content"
            )
        ]

    def __str__(self) -> str:
        return f"release of {self.name}"

    @property
    def skill(self) -> Skill:
        return Skill.model_validate_json(self.content)


class SkillVersion(models.Model):
    owner = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=40)
    version = models.PositiveIntegerField()
    content = models.TextField()  # JSON, as text: a test may hold a NUL, which jsonb refuses
    run_id = models.UUIDField(null=True)  # of the run that made it
    release = models.ForeignKey(Release, on_delete=models.PROTECT, null=True, related_name="copies")  # or else
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name", "version"], name="one_skill_per_version")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    @property
    def skill(self) -> Skill:
        return Skill.model_validate_json(self.content)
