import uuid

from django.db import models
from django.db.models.functions import Now

from marketplace.runs.models import Run

SIDES = ("first", "second")


class Race(models.Model):
    """The goal, the checks, the owner and the money are all the runs' own, and so is the evidence for the result."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    first = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="race_as_first")
    second = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="race_as_second")
    created_at = models.DateTimeField(db_default=Now())

    def __str__(self) -> str:
        return f"race {self.pk}"

    @property
    def runs(self) -> tuple[Run, Run]:
        return self.first, self.second

    @property
    def is_live(self) -> bool:
        return any(run.ended_at is None for run in self.runs)

    @property
    def can_stop(self) -> bool:
        return any(not (run.ended_at or run.stop_requested) for run in self.runs)
