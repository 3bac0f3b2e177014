"""What the engine needs from whoever finds, runs and pays other teams."""

import hashlib
import json
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict

from agents_runtime.core.events import FileRef, Hired, HireEnded, RunEnded
from agents_runtime.core.journal import Entry
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.tools import Grants

MAX_HIRE_DEPTH = 3  # below the run that the buyer launched
MAX_HIRES = 20  # by that run and all below it

# A hired team that ends for one of these is not to blame, and its employer ends for the same reason.
OUTAGES = frozenset(
    {StopReason.PROVIDER_DOWN, StopReason.PROVIDER_REFUSED, StopReason.SANDBOX_UNAVAILABLE, StopReason.PLATFORM_FAULT}
)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Job(_Part):
    team: str = ""  # by name; or else the best match for `search`
    search: str = ""
    goal: str
    cap_micros: int
    inputs: dict[str, str] = {}
    accept: tuple[str, ...] = ()
    files: dict[str, FileRef] = {}  # those that it begins with
    offered: dict[str, FileRef] = {}  # those that an input names. It gets them if that input takes a file.
    grants: Grants = Grants()  # the employer's own
    attended: bool = False
    continues: str = ""  # the hire that an earlier, linked run had to cut short

    @property
    def digest(self) -> str:
        """Equal for two jobs that ask for the same work."""
        asked = self.model_dump(mode="json", exclude={"grants", "continues"})
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


class Candidate(_Part):
    hire: str  # the id that its run will have
    team: str
    title: str
    version: int = 0


class Work(_Part):
    """What comes back from a hire."""

    team: str = ""
    title: str = ""
    hire: str = ""
    failed: str | None = None
    problem: str = ""
    verdict: str = "unchecked"
    outputs: dict[str, Any] = {}
    files: dict[str, FileRef] = {}
    job: str = ""  # its digest


class Hiring(Protocol):
    @property
    def pays_wages(self) -> bool: ...

    async def choose(self, job: Job) -> Candidate:
        """Commits to nothing. Raises BadInput if no team can take the job."""

    async def engage(self, offer: Entry) -> Entry | None:
        """Sets the team of a `hire.started` entry to work, once however often it is called.

        Returns the entry that ends the hire; or None if that will be added to the journal later, as an answer is.
        """


def offer_key(step: str) -> str:
    return f"{step}:hire"


def ending_key(step: str) -> str:
    return f"{step}:hire:ended"


def unfinished_key(step: str) -> str:
    return f"{step}:hire:unfinished"


def read_offer(offer: Entry) -> tuple[Hired, Job]:
    assert isinstance(offer.event, Hired)
    return offer.event, Job.model_validate(offer.private["job"])


def refusal(step: str, problem: str, *, hire: str = "") -> Entry:
    work = Work(failed="not_hired", problem=problem)
    return Entry(key=ending_key(step), event=HireEnded(step=step, hire=hire), private={"work": work.model_dump()})


def never_begun(hired: Hired, reason: StopReason = StopReason.STOPPED) -> Entry:
    ended = HireEnded(step=hired.step, hire=hired.hire, stop_reason=reason, is_cut_short=True)
    return Entry(key=ending_key(hired.step), event=ended)


def ending(offer: Entry, ended: RunEnded, *, charged_micros: int, is_dismissed: bool, is_unpaid: bool = False) -> Entry:
    """`is_dismissed`: the employer is itself ending. Nothing that the team made comes back while it `is_unpaid`."""
    hired, job = read_offer(offer)
    reason = ended.stop_reason
    work = Work(team=hired.team, title=hired.title, hire=hired.hire, verdict=ended.verdict, job=job.digest)
    failed = None if reason is StopReason.COMPLETED else reason.value
    came: dict[str, Any] = {"failed": failed or "unverified", "problem": "Its work was not verified, or paid for."}
    if not is_unpaid:
        came = {"failed": failed, "problem": ended.detail if failed else "", "outputs": ended.outputs}
        came["files"] = {} if failed else ended.files
    event = HireEnded(
        step=hired.step,
        hire=hired.hire,
        stop_reason=reason,
        verdict=ended.verdict,
        charged_micros=charged_micros,
        is_cut_short=reason in OUTAGES or (is_dismissed and reason.can_continue),
    )
    private = {"work": work.model_copy(update=came).model_dump(mode="json")}
    return Entry(key=ending_key(hired.step), event=event, private=private)
