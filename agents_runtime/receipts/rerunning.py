"""Judges a download again, in this machine's sandbox, as the store judged it when the run ended."""

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import EndRun, Unavailable
from agents_runtime.core.events import Checked
from agents_runtime.core.outcome import Verdict
from agents_runtime.effects.budget import Budget
from agents_runtime.effects.calls import Caller
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.limits import RunLimits
from agents_runtime.effects.recorder import Recorder
from agents_runtime.effects.world import World
from agents_runtime.engine.rehearsal import Scratch
from agents_runtime.receipts.checking import Comparison
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.verify.verdict import Delivery, Judgement, judge
from agents_runtime.workspace.files import Workspace, reference
from agents_runtime.workspace.project import admit

MAX_CHECKS = 1_000

_WEAKEST_FIRST = [Verdict.FAILED, Verdict.UNCHECKED, Verdict.SELF_TESTED, Verdict.VERIFIED]


async def rerun(found: Comparison, acceptance: Acceptance) -> tuple[Judgement, list[Checked]]:
    """Raises BadFile for files that no run could have delivered, and Unavailable without a sandbox."""
    scratch, halt, limits = Scratch((), max_entries=MAX_CHECKS), Halt(), RunLimits()
    recorder, budget = Recorder(scratch, ()), Budget(cap_micros=0, spent_micros=0)
    caller = Caller(recorder, budget, halt, limits, {})
    world = World(recorder, caller, {}, Bubblewrap(), scratch, halt, limits, budget, Belongings())
    files = Workspace()
    for path, content in found.files.items():
        admit(files, path, content)
    try:
        judgement = await judge(world, Delivery(files, (), _untouched(found), keep_old_tests=False), acceptance)
    except EndRun as ending:
        raise Unavailable(f"The checks could not be run. {ending.detail}") from ending
    return judgement, [entry.event for entry in scratch.entries if isinstance(entry.event, Checked)]


def bears_out(claimed: str, found: Verdict) -> bool:
    """A run that failed or was stopped claims nothing, so nothing contradicts it."""
    is_claim = claimed in (Verdict.SELF_TESTED, Verdict.VERIFIED)
    return not is_claim or _WEAKEST_FIRST.index(found) >= _WEAKEST_FIRST.index(Verdict(claimed))


def _untouched(found: Comparison) -> dict[str, bytes]:
    """The buyer's own files, whose faults are not the team's. Of those that it changed, only digests are left."""
    given = next((event.get("files") for event in found.events or () if event.get("type") == "run.started"), None)
    given = given if isinstance(given, dict) else {}
    return {
        path: content for path, content in found.files.items() if given.get(path) == reference(content).model_dump()
    }
