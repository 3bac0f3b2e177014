"""What a watcher of a run is told. Stored journals hold these, so a field may be added but never changed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents_runtime.core.money import Price, Usage
from agents_runtime.core.outcome import Status, StopReason, Verdict

JOURNAL_FORMAT = 1

# The `step` of the checks that the platform runs on the final files. No step's id can be one of these.
VERDICT_STEP = ":verdict"
ACCEPTANCE_STEP = ":acceptance"

CallOutcome = Literal[
    "answered",
    "starved",  # cut short because the cap left too little for the whole reply
    "stopped",  # cut by Stop or the run's time limit
    "failed",  # the provider's fault
    "lost",  # the process died while the call was open
]

AskedKind = Literal["answer", "choose", "approve", "edit", "upload", "form"]
MAX_ANSWER_CHARS = 4_000
WAIT_H = 24


class _Event(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class FileRef(_Event):
    digest: str
    size: int


class RunStarted(_Event):
    type: Literal["run.started"] = "run.started"
    format: int = JOURNAL_FORMAT
    team: str
    goal: str
    cap_micros: int
    inputs: dict[str, str] = {}
    files: dict[str, FileRef] = {}  # those that it begins with


class StepStarted(_Event):
    type: Literal["step.started"] = "step.started"
    step: str
    id: str
    title: str


class StepFinished(_Event):
    type: Literal["step.finished"] = "step.finished"
    step: str
    skipped: bool = False
    changed: dict[str, FileRef | None] = {}


class CallReserved(_Event):
    type: Literal["call.reserved"] = "call.reserved"
    call: str
    step: str
    title: str
    role: str
    model: str
    price: Price
    max_output_tokens: int
    reserved_micros: int
    is_tool: bool = False  # the fixed price of a tool, which `model` then names


class TextWritten(_Event):
    type: Literal["call.text"] = "call.text"
    call: str
    text: str


class CallSettled(_Event):
    type: Literal["call.settled"] = "call.settled"
    call: str
    outcome: CallOutcome
    usage: Usage = Usage()
    estimated: bool = False
    charged_micros: int = 0
    absorbed_micros: int = 0  # what the call may have cost beyond the charge: the platform's loss
    detail: str = ""


class CallReused(_Event):
    """A reply that an earlier, linked run paid for."""

    type: Literal["call.reused"] = "call.reused"
    step: str
    title: str
    role: str
    text: str


class FileWritten(_Event):
    type: Literal["file.written"] = "file.written"
    step: str
    path: str
    file: FileRef


class Reviewed(_Event):
    type: Literal["review"] = "review"
    step: str
    title: str
    round: int
    reviewer: str
    verdict: Literal["approved", "returned"]
    reasons: list[str]


class Checked(_Event):
    type: Literal["check"] = "check"
    step: str
    title: str
    round: int
    command: str
    passed: bool
    output: str
    screenshot: FileRef | None = None  # a PNG


class FilesPlanned(_Event):
    type: Literal["files.planned"] = "files.planned"
    step: str
    paths: list[str]


class FormField(_Event):
    name: str
    label: str
    kind: Literal["text", "integer", "number", "choice", "lines"] = "text"
    options: list[str] = []
    required: bool = True
    hint: str = ""
    max_chars: int = MAX_ANSWER_CHARS
    value: str = ""  # from an answer that could not be used


class Asked(_Event):
    type: Literal["question.asked"] = "question.asked"
    step: str
    role: str
    text: str
    kind: AskedKind = "answer"
    options: list[str] = []
    seat: str = ""  # the role whose person is asked; otherwise the buyer is
    draft: str = ""  # what the answer starts from
    fields: list[FormField] = []
    max_size: int = MAX_ANSWER_CHARS  # of the answer: in characters, or for an upload in bytes
    deadline_h: float = WAIT_H
    wage_micros: int = 0  # set aside until it is answered


class Answered(_Event):
    type: Literal["question.answered"] = "question.answered"
    step: str
    text: str | None  # None: the team is to decide
    comment: str = ""  # on an approval
    values: dict[str, str] = {}  # of a form, by the name of the field
    file: FileRef | None = None  # an upload, which `text` then names
    timed_out: bool = False


class WagePaid(_Event):
    type: Literal["wage.paid"] = "wage.paid"
    step: str
    role: str  # that the person plays
    charged_micros: int


class Hired(_Event):
    type: Literal["hire.started"] = "hire.started"
    step: str
    hire: str  # the id of the hired team's run
    team: str
    title: str
    version: int = 0
    reserved_micros: int


class HireEnded(_Event):
    """What came back is private, since it may be withheld."""

    type: Literal["hire.ended"] = "hire.ended"
    step: str
    hire: str = ""  # empty if no team was chosen
    stop_reason: StopReason | None = None  # None: no team took the job
    verdict: Verdict = Verdict.UNCHECKED
    charged_micros: int = 0
    is_cut_short: bool = False  # by an outage or by its employer's end, so a continuation takes it up again


class HireReused(_Event):
    """A hire that an earlier, linked run paid for."""

    type: Literal["hire.reused"] = "hire.reused"
    step: str
    hire: str
    team: str
    title: str


class Said(_Event):
    """Words that came from no model: from a rule, a program or a world."""

    type: Literal["message"] = "message"
    step: str
    role: str
    text: str
    to: list[str] | None = None  # None: everyone


class ToolCalled(_Event):
    type: Literal["tool.called"] = "tool.called"
    call: str
    step: str
    role: str
    tool: str
    arguments: dict[str, Any]


class ToolReturned(_Event):
    type: Literal["tool.returned"] = "tool.returned"
    call: str
    step: str
    tool: str
    ok: bool
    output: str
    changed: dict[str, FileRef | None] = {}


class Milestone(_Event):
    """Something that a step achieved or decided, such as `speaker_chosen`, in words and as data."""

    type: Literal["milestone"] = "milestone"
    step: str
    name: str
    text: str
    data: dict[str, Any] = {}


class Recorded(_Event):
    """Something was read or drawn that a replay needs. The value is private."""

    type: Literal["recorded"] = "recorded"
    step: str


class Notice(_Event):
    type: Literal["notice"] = "notice"
    step: str
    text: str


class RunEnded(_Event):
    type: Literal["run.ended"] = "run.ended"
    status: Status
    stop_reason: StopReason
    detail: str
    verdict: Verdict
    cap_micros: int
    spent_micros: int
    outputs: dict[str, Any]
    files: dict[str, FileRef]


Event = Annotated[
    RunStarted
    | StepStarted
    | StepFinished
    | CallReserved
    | TextWritten
    | CallSettled
    | CallReused
    | FileWritten
    | Reviewed
    | Checked
    | FilesPlanned
    | Asked
    | Answered
    | WagePaid
    | Hired
    | HireEnded
    | HireReused
    | Said
    | ToolCalled
    | ToolReturned
    | Milestone
    | Recorded
    | Notice
    | RunEnded,
    Field(discriminator="type"),
]
