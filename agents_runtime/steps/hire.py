"""`hire`: another team does a job, within a part of this run's cap. The run waits for it without a worker."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from agents_runtime.core import hiring
from agents_runtime.core.errors import BadInput, EndRun
from agents_runtime.core.events import Hired, HireEnded, HireReused
from agents_runtime.core.hiring import Hiring, Job, Work
from agents_runtime.core.journal import Entry
from agents_runtime.core.money import parse_usd
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.text import clip, printable
from agents_runtime.language.bounds import RenderError, timed
from agents_runtime.language.rendering import Template
from agents_runtime.language.sections import Section
from agents_runtime.steps.amounts import Dollars
from agents_runtime.steps.base import Step
from agents_runtime.steps.lint import Lint
from agents_runtime.steps.scope import Scope
from agents_runtime.workspace.files import BadFile, clean_path

MAX_SEARCH_CHARS = 500
MAX_PROBLEM_CHARS = 1_000


class Opening(Section):
    team: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$")] | None = None
    search: Template | None = None
    cap: Dollars
    goal: Template = Template("{{ goal }}")
    inputs: dict[str, Template] = Field({}, max_length=20)
    accept: tuple[Template, ...] = Field((), max_length=20)
    with_files: bool = False
    into: Template | None = None
    optional: bool = False

    @property
    def cap_micros(self) -> int:
        return parse_usd(self.cap)


class Hire(Step):
    kind = "hire"

    hire: Opening

    @property
    def runs_code(self) -> bool:
        return True

    def inspect_own(self, lint: Lint) -> set[str]:
        lint, opening = lint.at("hire"), self.hire
        if bool(opening.team) == bool(opening.search):
            lint.fault("needs either `team` or `search`. Give one of them.")
        lint.at("search").uses(opening.search)
        lint.at("goal").uses(opening.goal)
        lint.at("into").path(opening.into)
        for name, template in opening.inputs.items():
            lint.at("inputs", name).uses(template)
        for at, command in enumerate(opening.accept):
            lint.at("accept", at).uses(command)
        return set()

    async def perform(self, scope: Scope) -> dict[str, Any]:
        folder = self._folder(scope)
        ending = scope.world.recorder.find(hiring.ending_key(scope.key)) or await self._hire(scope)
        if isinstance(ending.event, HireEnded) and ending.event.is_cut_short and ending.event.stop_reason:
            reason = ending.event.stop_reason
            scope.world.halt.check()
            raise EndRun(reason, f"The team hired for {scope.title!r} could not finish ({reason}).")
        work = Work.model_validate(ending.private["work"])
        problem = printable(clip(work.problem, MAX_PROBLEM_CHARS))
        if work.failed:
            told = f"{work.title}, which was hired, failed." if work.title else "No team could be hired."
            if not self.hire.optional:
                raise EndRun(StopReason.GAVE_UP, told if scope.is_closed else f"{told} {problem}")
            await scope.notify("failed", f"{told} {problem}")
        paths = await self._take_files(scope, work, folder)
        return {"ok": not work.failed, "problem": problem, "files": paths} | work.model_dump(
            include={"failed", "team", "verdict", "outputs"}
        )

    async def _hire(self, scope: Scope) -> Entry:
        """Returns the entry that ends the hire, which is then in the journal."""
        world, agency = scope.world, scope.world.belongings.hiring
        if agency is None:
            return await _record(scope, hiring.refusal(scope.key, "This run may not hire teams."))
        entry = world.recorder.find(hiring.offer_key(scope.key)) or await self._offer(scope, agency)
        if not isinstance(hired := entry.event, Hired):
            return entry
        reservation = world.budget.recall(hired.reserved_micros)
        try:
            if (ending := await agency.engage(entry)) is None:
                raise EndRun(StopReason.AWAITING_ANSWER, f"{hired.title} is at work.")
            await _record(scope, ending)
        except BaseException:
            world.budget.lend(reservation)
            raise
        assert isinstance(ending.event, HireEnded)
        world.budget.settle(reservation, charged_micros=ending.event.charged_micros)
        return ending

    async def _offer(self, scope: Scope, agency: Hiring) -> Entry:
        """Records the choice of a team; or an ending, if there is none or the work is already paid for."""
        world, job = scope.world, self._job(scope)
        key = hiring.ending_key(scope.key)
        if (paid := world.paid_hires.get(key)) and paid.job == job.digest:
            reused = HireReused(step=scope.key, hire=paid.hire, team=paid.team, title=paid.title)
            return await _record(scope, Entry(key=key, event=reused, private={"work": paid.model_dump(mode="json")}))
        async with world.halt.interruptible():
            reservation = await world.budget.reserve_price(job.cap_micros, what="hire")
        try:
            candidate = await agency.choose(job)
            world.halt.check()
            hired = Hired(step=scope.key, reserved_micros=job.cap_micros, **candidate.model_dump())
            offer = Entry(key=hiring.offer_key(scope.key), event=hired, private={"job": job.model_dump(mode="json")})
            await _record(scope, offer)
        except BaseException as error:
            world.budget.settle(reservation, charged_micros=0)
            if isinstance(error, BadInput):
                return await _record(scope, hiring.refusal(scope.key, str(error)))
            raise
        world.budget.lend(reservation)
        return offer

    def _job(self, scope: Scope) -> Job:
        opening, visible, manifest = self.hire, scope.visible, scope.workspace.manifest()
        with timed():
            goal = opening.goal.render(visible)
            inputs = {name: each.render(visible) for name, each in opening.inputs.items()}
            search = opening.search.render(visible)[:MAX_SEARCH_CHARS] if opening.search else ""
            accept = tuple(each.render(visible) for each in opening.accept)
        if scope.revision:
            why = "" if scope.is_closed else f" {scope.revision.feedback}"  # it can quote a check's command
            goal += f"\n\nAn earlier attempt was not accepted.{why}"
        unfinished = scope.world.recorder.find(hiring.unfinished_key(scope.key))
        job = Job(
            team=opening.team or "",
            search=search,
            goal=f"{goal}\n\n{scope.correction}".strip(),
            cap_micros=opening.cap_micros,
            inputs=inputs,
            accept=accept,
            files=manifest if opening.with_files else {},
            offered={path: manifest[path] for path in inputs.values() if path in manifest},
            grants=scope.grants,
            attended=scope.attended,
        )
        if unfinished and unfinished.private["job"] == job.digest:
            return job.model_copy(update={"continues": unfinished.private["hire"]})
        return job

    def _folder(self, scope: Scope) -> str:
        """Checked before anyone is hired, so that no work is paid for and lost to a bad name."""
        if not self.hire.into:
            return ""
        try:
            return clean_path(self.hire.into.render(scope.visible).rstrip("/")) + "/"
        except BadFile as error:
            raise RenderError(f"`into`: {str(error).rstrip('.')}") from error

    async def _take_files(self, scope: Scope, work: Work, folder: str) -> list[str]:
        try:
            files = {clean_path(folder + path): file for path, file in work.files.items()}
        except BadFile as error:
            raise RenderError(f"its files cannot be kept. {str(error).rstrip('.')}") from error
        is_in_place = self.hire.with_files and not folder and not work.failed
        removed: Mapping[str, None] = dict.fromkeys(scope.workspace.keys() - files.keys() if is_in_place else ())
        contents = {path: await scope.world.blobs.get(file.digest) for path, file in files.items()}
        await scope.save("hired", {**removed, **contents})
        return sorted(files)


async def _record(scope: Scope, entry: Entry) -> Entry:
    await scope.world.recorder.record(entry.key, entry.event, **entry.private)
    return entry
