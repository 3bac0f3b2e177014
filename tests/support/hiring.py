"""An agency for the engine alone, whose teams all give the same delivery."""

from agents_runtime.core import hiring
from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import RunEnded
from agents_runtime.core.hiring import Candidate
from agents_runtime.core.outcome import StopReason


class Agency:
    """Unless it `is_prompt`, a hire ends only when a test puts `ending` in the journal, as the store does."""

    pays_wages = True

    def __init__(self, *, is_prompt=True, cost_micros=300):
        self.is_prompt, self.cost_micros = is_prompt, cost_micros
        self.jobs = []

    async def choose(self, job):
        if job.team == "nobody":
            raise BadInput("No team is called that.")
        self.jobs.append(job)
        return Candidate(hire=f"hire{len(self.jobs)}", team=job.team or "found", title="The helper")

    async def engage(self, offer):
        return self.ending(offer) if self.is_prompt else None

    def ending(self, offer, reason="completed", files=None, **more):
        reason = StopReason(reason)
        ended = RunEnded(
            status=reason.status,
            stop_reason=reason,
            detail="Its own words.",
            verdict="unchecked",
            cap_micros=offer.event.reserved_micros,
            spent_micros=self.cost_micros,
            outputs={"answer": "42"},
            files=files or {},
        )
        return hiring.ending(offer, ended, charged_micros=self.cost_micros, **{"is_dismissed": False, **more})
