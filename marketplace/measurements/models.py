import functools
import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now

from agents_runtime.evals.attempts import Result
from agents_runtime.evals.suite import Case, Suite
from marketplace.accounts.models import User
from marketplace.catalog.models import Version
from marketplace.ledger.models import Wallet
from marketplace.runs.models import Room, Run


class StoredSuite(models.Model):
    """All of it may be shown, since the cases are in `SuiteText`. A changed suite is another row."""

    class Origin(models.TextChoices):
        BUILT_IN = "built_in", "Built in"
        OPERATOR = "operator", "The store's"
        CREATOR = "creator", "A creator's own"

    slug = models.SlugField(max_length=80, unique=True)
    digest = models.CharField(max_length=64)  # `Suite.digest`
    origin = models.CharField(max_length=20, choices=Origin)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="suites")  # a creator
    name = models.CharField(max_length=60)
    title = models.TextField()
    summary = models.TextField(blank=True)
    case_count = models.PositiveIntegerField()
    case_cap_micros = models.BigIntegerField()
    judge_cap_micros = models.BigIntegerField(db_default=0, default=0)  # the largest of any case
    created_at = models.DateTimeField(db_default=Now())
    retired_at = models.DateTimeField(null=True)  # no new batch takes it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest", "owner"], nulls_distinct=False, name="one_suite_per_digest"),
            models.CheckConstraint(
                condition=Q(origin="creator", owner__isnull=False) | Q(~Q(origin="creator"), owner=None),
                name="only_a_creators_suite_has_an_owner",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_creators_own(self) -> bool:
        """Its owner knows the hidden checks, so say so beside every score."""
        return self.owner_id is not None

    @property
    def is_model_judged(self) -> bool:
        """Say so beside every score."""
        return self.judge_cap_micros > 0

    @property
    def content(self) -> Suite:
        """With the hidden checks. Never hand it to a template or a serializer."""
        return _content(self.digest)

    def case(self, case_id: str) -> Case:
        return next(case for case in self.content.cases if case.id == case_id)


class SuiteText(models.Model):
    """A trigger refuses any change."""

    suite = models.OneToOneField(StoredSuite, on_delete=models.CASCADE, primary_key=True, related_name="text")
    json = models.TextField()

    def __str__(self) -> str:
        return f"the cases of suite {self.pk}"


@functools.lru_cache(maxsize=16)
def _content(digest: str) -> Suite:
    return Suite.model_validate_json(SuiteText.objects.filter(suite__digest=digest)[:1].get().json)


class Measurement(models.Model):
    """A version's results under one set of conditions. It is a score once every case of the suite has one."""

    version = models.ForeignKey(Version, on_delete=models.CASCADE, related_name="measurements", db_index=False)
    suite = models.ForeignKey(StoredSuite, on_delete=models.CASCADE, related_name="measurements")
    model = models.TextField()  # `attempts.model_label`
    case_cap_micros = models.BigIntegerField()

    # Sums of its results, so that a list can sort by them. `results.record` keeps them.
    passed = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    spent_micros = models.BigIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "suite", "model", "case_cap_micros"], name="measured_once"),
            models.CheckConstraint(condition=Q(passed__lte=F("total")), name="passes_are_results"),
        ]

    def __str__(self) -> str:
        return f"{self.version} on {self.suite}"


class Attempt(models.Model):
    """One case of a measurement, whichever batches pay for it. A trigger refuses any change once it has a result."""

    measurement = models.ForeignKey(Measurement, on_delete=models.CASCADE, related_name="attempts", db_index=False)
    case = models.TextField()  # its id
    position = models.PositiveIntegerField()  # in the suite, from 1
    series = models.TextField(blank=True)
    room = models.ForeignKey(Room, on_delete=models.PROTECT, null=True, related_name="+")
    # The latest of the team's and of the judge's. After an interruption, the next continues it.
    run = models.OneToOneField(Run, on_delete=models.PROTECT, null=True, related_name="attempt")
    judge = models.OneToOneField(Run, on_delete=models.PROTECT, null=True, related_name="+")
    needs_a_run = models.BooleanField(default=True)
    stored_result = models.JSONField(null=True)

    setbacks = models.PositiveIntegerField(default=0)  # with the scoring under way, in case its worker dies
    setback = models.TextField(blank=True)  # the latest
    busy_until = models.DateTimeField(null=True)  # a worker is scoring it, or it rests after a setback

    class Meta:
        ordering = ["position", "measurement_id"]
        indexes = [
            models.Index(
                fields=["run"], condition=Q(needs_a_run=False, stored_result__isnull=True), name="open_attempts"
            )
        ]
        constraints = [models.UniqueConstraint(fields=["measurement", "case"], name="one_attempt_per_case")]

    def __str__(self) -> str:
        return self.case

    @property
    def latest_run(self) -> Run | None:
        return self.judge or self.run

    @property
    def result(self) -> Result | None:
        return None if self.stored_result is None else Result.model_validate(self.stored_result)


class Batch(models.Model):
    """One person's order to fill in the missing results of a measurement and its baselines, under one cap."""

    class State(models.TextChoices):
        RUNNING = "running"
        STOPPING = "stopping"  # it starts no more cases, and those under way finish
        STOPPED = "stopped"
        FINISHED = "finished"

    class Why(models.TextChoices):
        ASKED = "asked"
        CAP = "cap"
        WALLET = "wallet"
        REFUSED = "refused"  # the team, the payer or the model is no longer what it was
        SETBACKS = "setbacks"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="batches")
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="+")
    measurement = models.ForeignKey(Measurement, on_delete=models.CASCADE, related_name="batches")
    baselines = models.ManyToManyField(Measurement, related_name="+")
    cases = ArrayField(models.TextField())
    cap_micros = models.BigIntegerField()
    runs = models.ManyToManyField(Run, related_name="batches")  # those that it paid for

    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    why = models.CharField(max_length=20, choices=Why, blank=True)  # it stopped
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())
    ended_at = models.DateTimeField(null=True)  # set once it is stopped or finished, so its spend is final

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(ended_at=None), name="live_batches")]
        constraints = [
            models.CheckConstraint(
                condition=Q(state__in=["running", "stopping"], ended_at=None)
                | Q(state__in=["stopped", "finished"], ended_at__isnull=False),
                name="a_batch_ends_with_its_state",
            )
        ]

    def __str__(self) -> str:
        return f"batch {self.pk}"

    @property
    def is_private(self) -> bool:
        return self.measurement.version.listing.is_scratch
