"""Hiring with no store: a built-in team runs in this process, with its journal inside its employer's folder."""

import asyncio
import uuid
from dataclasses import dataclass, replace

from agents_runtime import teams
from agents_runtime.core import hiring
from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.events import Hired, RunEnded
from agents_runtime.core.hiring import Candidate, Job
from agents_runtime.core.journal import Entry
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import hires, history
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.run import advance_alone
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.template import Team


def require_hireable(team: Team) -> None:
    for opening in team.openings:
        if not opening.optional:
            _built_in(opening.team or "")


@dataclass(frozen=True)
class LocalAgency:
    """No built-in team hires, so there is no depth to limit and no cycle to refuse."""

    employer: RunFolder
    means: Means
    halt: Halt
    pays_wages = False

    async def choose(self, job: Job) -> Candidate:
        team = _built_in(job.team)
        hires.require_room(employers=[self], hires=sum(isinstance(e.event, Hired) for e in self.employer.entries()))
        order, specs = self._order(job), {name: model.spec for name, model in self.means.models.items()}
        files = self.employer.contents(order.terms.files)
        await preflight(order, specs, self._carried(job), files, self.means.belongings.tools)
        return Candidate(hire=str(uuid.uuid4()), team=job.team, title=team.label)

    async def engage(self, offer: Entry) -> Entry:
        hired, job = hiring.read_offer(offer)
        own_halt = Halt()  # since its failure is not its employer's
        working = asyncio.create_task(self._work(job, self.employer.of_hire(hired.hire), own_halt))
        try:
            async with self.halt.interruptible():
                await asyncio.shield(working)
        except EndRun:
            own_halt.stop()
        except asyncio.CancelledError:
            working.cancel()
            raise
        ended = await working
        return hiring.ending(offer, ended, charged_micros=ended.spent_micros, is_dismissed=bool(self.halt.cause))

    async def _work(self, job: Job, folder: RunFolder, halt: Halt) -> RunEnded:
        order = self._order(job)
        means = replace(self.means, journal=folder, belongings=replace(self.means.belongings, memory=None))
        with folder.locked():
            if not folder.has_journal:
                folder.start([order.opening(), *self._carried(job)])
            return await advance_alone(order, means, halt)

    def _order(self, job: Job) -> Order:
        return hires.order_for(job.model_copy(update={"attended": False}), _built_in(job.team))

    def _carried(self, job: Job) -> list[Entry]:
        return list(history.carry_over(self.employer.of_hire(job.continues).entries())) if job.continues else []


def _built_in(name: str) -> Team:
    if name not in teams.names():
        wanted = f"{name!r} is not a built-in team" if name else "A search for a team needs a store"
        raise BadInput(f"{wanted}, and only built-in teams can be hired here. Use `agentstore up` for any other.")
    return teams.built_in(name)
