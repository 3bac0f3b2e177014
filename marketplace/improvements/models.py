import uuid
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from agents_runtime.evals.improving.record import Record
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.measurements.models import Batch, StoredSuite
from marketplace.organisations.models import Organisation
from marketplace.runs.models import Run
from marketplace.studio.models import Draft


class Improvement(models.Model):
    """Every change to it is made under its owner's lock."""

    class State(models.TextChoices):
        RUNNING = "running"
        STOPPING = "stopping"
        STOPPED = "stopped"
        FINISHED = "finished"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="improvements")
    organisation = models.ForeignKey(Organisation, on_delete=models.PROTECT, null=True, related_name="+")  # that pays
    title = models.CharField(max_length=80)  # of the team
    suite = models.ForeignKey(StoredSuite, on_delete=models.CASCADE, related_name="+")
    model = models.TextField()  # `attempts.model_label`
    cap_micros = models.BigIntegerField()
    record_json = models.TextField()

    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    detail = models.TextField(blank=True)  # why it stopped
    verdict = models.CharField(max_length=20, blank=True)  # the record's, so that a list parses none
    created_at = models.DateTimeField(db_default=Now())

    # Those of the draft that it began from, which the new one inherits even if that is deleted.
    listing = models.ForeignKey(Listing, on_delete=models.SET_NULL, null=True, related_name="+")
    forked_from = models.ForeignKey(Version, on_delete=models.PROTECT, null=True, related_name="+")
    royalty_owed_bps = models.PositiveIntegerField(default=0)
    draft = models.OneToOneField(Draft, on_delete=models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(
                fields=["created_at"], condition=Q(state__in=["running", "stopping"]), name="live_improvements"
            )
        ]

    def __str__(self) -> str:
        return f"improvement {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @cached_property
    def record(self) -> Record:
        return Record.model_validate_json(self.record_json)

    def save_with_record(self) -> None:
        self.record_json, self.verdict = self.record.model_dump_json(), self.record.verdict or ""
        self.save()


LIVE = (Improvement.State.RUNNING, Improvement.State.STOPPING)


class Task(models.Model):
    """One batch or one run of the coach. An improvement has one under way at a time."""

    improvement = models.ForeignKey(Improvement, on_delete=models.CASCADE, related_name="tasks")
    trial = models.PositiveIntegerField(null=True)  # its place in the record. None is the confirmation.
    batch = models.OneToOneField(Batch, on_delete=models.PROTECT, null=True, related_name="+")
    coach_run = models.OneToOneField(Run, on_delete=models.PROTECT, null=True, related_name="+")
    spent_micros = models.BigIntegerField(null=True)  # None until it has ended and been taken in

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["improvement"], condition=Q(spent_micros=None), name="one_task_at_a_time"),
            models.CheckConstraint(
                condition=Q(batch=None) ^ Q(coach_run=None), name="a_task_is_a_batch_or_a_run_of_the_coach"
            ),
        ]

    def __str__(self) -> str:
        return f"task {self.pk}"

    @property
    def has_ended(self) -> bool:
        return any(work.ended_at for work in (self.batch, self.coach_run) if work)
