"""How a run can end."""

from enum import StrEnum


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    STOPPED = "stopped"
    OUT_OF_BUDGET = "out_of_budget"


class Verdict(StrEnum):
    VERIFIED = "verified"
    SELF_TESTED = "self_tested"
    FAILED = "failed"
    UNCHECKED = "unchecked"


class StopReason(StrEnum):
    COMPLETED = "completed"
    STOPPED = "stopped"
    AWAITING_ANSWER = "awaiting_answer"  # a pause: the journal stays open
    CAP_REACHED = "cap_reached"
    TIME_LIMIT = "time_limit"
    PROVIDER_DOWN = "provider_down"
    PROVIDER_REFUSED = "provider_refused"
    SANDBOX_UNAVAILABLE = "sandbox_unavailable"
    PLATFORM_FAULT = "platform_fault"
    CONTEXT_OVERFLOW = "context_overflow"
    UNUSABLE_REPLY = "unusable_reply"
    CHECK_FAILED = "check_failed"
    REVIEW_REJECTED = "review_rejected"
    ACCEPTANCE_FAILED = "acceptance_failed"
    DELIVERY_FAULTY = "delivery_faulty"
    FILE_CONFLICT = "file_conflict"
    TEMPLATE_ERROR = "template_error"
    LIMIT_REACHED = "limit_reached"
    GAVE_UP = "gave_up"  # the team itself says that it cannot do the work

    @property
    def status(self) -> Status:
        return _STATUSES.get(self, Status.FAILED)

    @property
    def can_continue(self) -> bool:
        """Whether the cause lay outside the journal. Otherwise a replay would only arrive at the same end."""
        return self in _INTERRUPTIONS


_STATUSES = {
    StopReason.COMPLETED: Status.SUCCEEDED,
    StopReason.STOPPED: Status.STOPPED,
    StopReason.AWAITING_ANSWER: Status.WAITING,
    StopReason.CAP_REACHED: Status.OUT_OF_BUDGET,
}
_INTERRUPTIONS = {
    StopReason.STOPPED,
    StopReason.CAP_REACHED,
    StopReason.TIME_LIMIT,
    StopReason.PROVIDER_DOWN,
    StopReason.PROVIDER_REFUSED,
    StopReason.SANDBOX_UNAVAILABLE,
    StopReason.PLATFORM_FAULT,
    StopReason.CONTEXT_OVERFLOW,
}
