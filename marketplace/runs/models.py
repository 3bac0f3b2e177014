import uuid
from functools import cached_property

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Now

from agents_runtime.core.events import Asked, FileRef
from agents_runtime.core.outcome import Status, StopReason, Verdict
from agents_runtime.verify.acceptance import Acceptance
from marketplace.accounts.models import User
from marketplace.catalog.models import Pricing, Version
from marketplace.ledger.models import Wallet

REFERENCE_PREFIX = "run:"


class Upload(models.Model):
    """The files of a zip that a run can start from. Their content is in the store's blobs."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="uploads", db_index=False)
    digest = models.CharField(max_length=64)  # of the zip
    name = models.TextField(blank=True)
    files = models.JSONField()
    note = models.TextField(blank=True)  # what was left out
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="one_upload_per_zip")]

    def __str__(self) -> str:
        return self.name or "your upload"

    @property
    def manifest(self) -> dict[str, FileRef]:
        return {path: FileRef(**file) for path, file in sorted(self.files.items())}


class SealedChecks(models.Model):
    """Acceptance checks that judge runs whose owners may not read them. They never enter a journal."""

    checks = models.JSONField()

    def __str__(self) -> str:
        return f"sealed checks {self.pk}"

    @property
    def acceptance(self) -> Acceptance:
        return Acceptance.model_validate(self.checks)


class Room(models.Model):
    """All that a measured run has in place of its owner's belongings. The cases of a series share one."""

    model = models.TextField()  # the label of the models that its runs must use
    skills = models.JSONField(default=list)  # every version of each, oldest first
    memories = models.BinaryField(default=b"")  # an SQLite database

    def __str__(self) -> str:
        return f"room {self.pk}"


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="runs", db_index=False)
    wallet = models.ForeignKey(Wallet, on_delete=models.PROTECT, related_name="runs")
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="runs")
    continues = models.ForeignKey("self", on_delete=models.PROTECT, null=True, related_name="continuations")
    # A change to that run's files; or, with `forked_at`, a fork from that step of it.
    parent = models.ForeignKey("self", on_delete=models.PROTECT, null=True, related_name="children")
    forked_at = models.TextField(blank=True)
    upload = models.ForeignKey(Upload, on_delete=models.PROTECT, null=True, related_name="runs")
    sealed = models.ForeignKey(SealedChecks, on_delete=models.PROTECT, null=True, related_name="+")  # never inherited
    room = models.ForeignKey(Room, on_delete=models.PROTECT, null=True, related_name="runs")  # if it is measured
    # It judges another's work by a hidden rubric, so its owner pays for it and cannot open it.
    is_judging = models.BooleanField(db_default=False, default=False)
    share_token = models.CharField(max_length=64, blank=True)  # empty unless the owner shares a replay
    idempotency_key = models.CharField(max_length=255, blank=True)
    goal = models.TextField()
    had_checks = models.BooleanField(db_default=False, default=False)  # its buyer's own; the journal holds them
    created_at = models.DateTimeField(db_default=Now())

    cap_micros = models.BigIntegerField()  # the most that the buyer pays, fee included
    spent_micros = models.BigIntegerField(default=0)  # on the work, whoever pays for it
    reserved_micros = models.BigIntegerField(default=0)
    hired_micros = models.BigIntegerField(db_default=0, default=0)  # the part of `spent` that paid teams and people
    paid_micros = models.BigIntegerField(db_default=0, default=0)  # what left the hold when the run ended

    # The deal, fixed at launch.
    pricing = models.CharField(max_length=20, choices=Pricing, db_default=Pricing.FREE, default=Pricing.FREE)
    fee_micros = models.BigIntegerField(db_default=0, default=0)
    split = models.JSONField(db_default={}, default=dict)  # an `earnings.splits.Split`
    cover_micros = models.BigIntegerField(db_default=0, default=0)  # pledged from the guarantor's stake
    guarantor = models.ForeignKey(Wallet, on_delete=models.PROTECT, null=True, related_name="guaranteed_runs")
    is_withheld = models.BooleanField(db_default=False, default=False)  # its owner gets no code until the fee is paid
    own_key_url = models.TextField(blank=True, db_default="", default="")  # its calls go there, on its owner's key
    unheld_micros = models.BigIntegerField(db_default=0, default=0)  # of the cap: what only those calls can use
    # Its cap is carved from that run's, so it has no hold of its own.
    hired_by = models.ForeignKey("self", on_delete=models.PROTECT, null=True, related_name="hires")

    status = models.CharField(max_length=20, default=Status.QUEUED.value)
    stop_reason = models.CharField(max_length=30, blank=True)
    detail = models.TextField(blank=True)
    verdict = models.CharField(max_length=20, default=Verdict.UNCHECKED.value)
    stop_requested = models.BooleanField(default=False)
    waiting_until = models.DateTimeField(null=True)  # set while it has no worker: the soonest deadline of its waits
    paused_until = models.DateTimeField(null=True)
    # For the worker that has it: the journal has grown behind its back, so it must go through it again.
    replay_before_parking = models.BooleanField(db_default=False, default=False)
    replay_at_once = models.BooleanField(db_default=False, default=False)
    put_off_ending = models.TextField(blank=True, db_default="", default="")  # its last entry, until its hires end
    ended_at = models.DateTimeField(null=True)
    is_expired = models.BooleanField(db_default=False, default=False)  # its words and files are gone; its bill stays
    last_seq = models.IntegerField(default=0)

    queued_at = models.DateTimeField(db_default=Now())  # when it last joined the line for a worker
    lease_token = models.IntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True)
    lapsed_leases = models.IntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-created_at"], name="runs_by_owner"),
            models.Index(fields=["version", "-created_at"], name="runs_by_version"),
            models.Index(fields=["queued_at"], condition=Q(ended_at=None), name="live_runs"),
            models.Index(fields=["ended_at"], name="runs_by_end"),
            models.Index(fields=["version", "-created_at"], condition=Q(had_checks=True), name="checked_runs"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(
                    spent_micros__gte=0,
                    reserved_micros__gte=0,
                    cap_micros__gte=F("spent_micros") + F("reserved_micros"),
                ),
                name="never_more_than_the_cap",
            ),
            models.CheckConstraint(
                condition=Q(paid_micros__range=(0, F("cap_micros")), fee_micros__range=(0, F("cap_micros")))
                & (
                    Q(cover_micros=0, cap_micros__gte=F("fee_micros") + F("spent_micros") + F("reserved_micros"))
                    | Q(pricing="guaranteed", cover_micros__gte=F("spent_micros") + F("reserved_micros"))
                ),
                name="the_fee_is_inside_the_cap",
            ),
            models.CheckConstraint(
                condition=Q(ended_at=None) | (Q(reserved_micros=0) & ~Q(stop_reason="")),
                name="an_ended_run_has_a_reason_and_no_reservation",
            ),
            models.CheckConstraint(
                condition=Q(hired_micros__range=(0, F("spent_micros"))) & (Q(hired_micros=0) | Q(cover_micros=0)),
                name="hires_are_paid_from_the_buyers_cap",
            ),
            models.CheckConstraint(
                condition=Q(own_key_url="", unheld_micros=0)
                | Q(~Q(own_key_url=""), is_withheld=False, unheld_micros__range=(0, F("cap_micros") - F("fee_micros"))),
                name="an_own_key_sees_no_withheld_work_and_its_fee_is_held",
            ),
            models.UniqueConstraint(
                fields=["owner", "idempotency_key"], condition=~Q(idempotency_key=""), name="one_run_per_key"
            ),
            models.UniqueConstraint(fields=["share_token"], condition=~Q(share_token=""), name="one_run_per_share"),
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def reference(self) -> str:
        """How the ledger names this run."""
        return f"{REFERENCE_PREFIX}{self.pk}"

    @property
    def work_cap_micros(self) -> int:
        """The engine's cap. Only a guaranteed price has the work inside it."""
        return self.cover_micros or self.cap_micros - self.fee_micros

    @property
    def is_measured(self) -> bool:
        """It is a case of a suite, which its owner pays for and can only watch."""
        return self.room_id is not None

    @property
    def is_veiled(self) -> bool:
        """What a withheld run has hired is withheld with it."""
        return self.is_withheld or self.has_veiled_employer

    @property
    def has_veiled_employer(self) -> bool:
        return self.hired_by is not None and self.hired_by.is_veiled

    @property
    def held_micros(self) -> int:
        return self.cap_micros - self.unheld_micros

    @property
    def calls_micros(self) -> int:
        return self.spent_micros - self.hired_micros

    @property
    def unspent_micros(self) -> int:
        return self.held_micros - self.paid_micros

    @property
    def can_continue(self) -> bool:
        """A hired run is continued with its employer, and a measured one by its batch."""
        is_own = not (self.hired_by_id or self.is_measured or self.is_expired)
        return is_own and bool(self.stop_reason) and StopReason(self.stop_reason).can_continue


class JournalEntry(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="entries", db_index=False)
    seq = models.IntegerField()
    key = models.TextField()
    type = models.CharField(max_length=30)
    # JSON as text, because jsonb refuses the NUL that a program may print.
    event = models.TextField()
    private = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "seq"], name="one_entry_per_number"),
            models.UniqueConstraint(fields=["run", "key"], name="one_entry_per_key"),
        ]

    def __str__(self) -> str:
        return f"{self.seq}: {self.type}"


class Call(models.Model):
    """One attempt at a model call: a line of the run's receipt. Rates are micros per million tokens."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="calls", db_index=False)
    key = models.TextField()
    title = models.TextField()
    role = models.TextField()
    model = models.TextField()
    input_rate = models.BigIntegerField()
    output_rate = models.BigIntegerField()
    cache_read_rate = models.BigIntegerField()
    cache_write_rate = models.BigIntegerField()
    nominal_price = models.BooleanField()
    on_own_key = models.BooleanField(
        db_default=False, default=False
    )  # so it counts towards the cap, and is not charged
    reserved_micros = models.BigIntegerField()

    outcome = models.CharField(max_length=20, blank=True)  # empty while the call is open
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    cache_read_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)
    estimated = models.BooleanField(default=False)
    charged_micros = models.BigIntegerField(default=0)
    absorbed_micros = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["run", "key"], name="one_call_per_key"),
            models.CheckConstraint(
                condition=Q(charged_micros__gte=0, charged_micros__lte=F("reserved_micros")),
                name="charged_within_reservation",
            ),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


class Hire(models.Model):
    """A part of a run's cap that is set aside for another team. That team's run, once it exists, has the same id."""

    id = models.UUIDField(primary_key=True)
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="subcaps")
    reserved_micros = models.BigIntegerField()
    charged_micros = models.BigIntegerField(null=True)  # None until it has ended

    class Meta:
        indexes = [models.Index(fields=["run"], condition=Q(charged_micros=None), name="open_hires")]
        constraints = [
            models.CheckConstraint(
                condition=Q(charged_micros=None) | Q(charged_micros__range=(0, F("reserved_micros"))),
                name="a_hire_stays_within_its_cap",
            )
        ]

    def __str__(self) -> str:
        return f"hire {self.pk}"


class Review(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="reviews")
    step = models.TextField()
    title = models.TextField()
    round = models.IntegerField()
    reviewer = models.TextField()
    verdict = models.CharField(max_length=20)
    reasons = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.reviewer} {self.verdict} {self.step}"


class Seat(models.Model):
    """An invitation to play a role. A continuation or a fork shares it, so one link and one refusal cover them all."""

    runs = models.ManyToManyField(Run, related_name="seats")
    role = models.TextField()
    title = models.TextField()  # of the role
    address = models.TextField()  # only a reminder for the buyer: anyone can sign up with any address
    token = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="seats")
    declined = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.address} as {self.role}"

    @property
    def state(self) -> str:
        return "declined" if self.declined else "accepted" if self.user_id else "invited"


class Question(models.Model):
    """A `question.asked` entry, kept where an inbox can find it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="questions", db_index=False)
    step = models.TextField()
    event = models.TextField()
    seat = models.ForeignKey(Seat, on_delete=models.PROTECT, null=True, related_name="questions")  # or the buyer's
    is_open = models.BooleanField(default=True)
    wage_micros = models.BigIntegerField(db_default=0, default=0)  # set aside from the run's cap while it is open
    wage_share_bps = models.PositiveIntegerField(db_default=0, default=0)  # the person's; the rest is the store's
    asked_at = models.DateTimeField(db_default=Now())
    due_at = models.DateTimeField(null=True)  # set once the run has nothing else to do
    notified = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="+")
    notified_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["asked_at"]
        indexes = [models.Index(fields=["asked_at"], condition=Q(is_open=True), name="open_questions")]
        constraints = [models.UniqueConstraint(fields=["run", "step"], name="one_question_per_step")]

    def __str__(self) -> str:
        return self.step

    @cached_property
    def asked(self) -> Asked:
        return Asked.model_validate_json(self.event)

    @property
    def person(self) -> User | None:
        """Who can answer it. Nobody can until the invitation is accepted."""
        return self.seat.user if self.seat else self.run.owner

    @property
    def playing(self) -> str:
        """The title of the role that the person answers as, if any."""
        role = self.run.version.team.roles.get(self.asked.seat)
        return (role and role.title) or self.asked.seat


class News(models.Model):
    """That a run has ended, or has asked a question. It is deleted when whoever should know has been told."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    question = models.ForeignKey(Question, on_delete=models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"news of run {self.run_id}"
