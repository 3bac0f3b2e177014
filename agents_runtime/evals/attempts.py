"""One team's attempt at one case: the order that starts it, and the result that its journal comes to."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel, ConfigDict

from agents_runtime.core import events
from agents_runtime.core.errors import BadInput
from agents_runtime.core.journal import Blobs, Entry
from agents_runtime.core.model import ModelSpec
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.sandbox import Sandbox
from agents_runtime.core.skills import Registry
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.engine import history
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import CapTooSmall, preflight
from agents_runtime.engine.terms import Terms
from agents_runtime.evals import rubrics, scoring
from agents_runtime.evals.drafts import drafts_in
from agents_runtime.evals.marks import Mark, Unscorable
from agents_runtime.evals.suite import Case
from agents_runtime.providers.settings import TIERS
from agents_runtime.template import Team
from agents_runtime.template.inputs import chosen, cleaned
from agents_runtime.workspace.files import Workspace

Journals = Sequence[Sequence[Entry]]  # of a run and of its continuations, in order. The last has ended.

# Any other ending is the team's own doing, the cap's included, and what it had made by then is scored.
INTERRUPTIONS = frozenset(
    {
        StopReason.STOPPED,
        StopReason.PROVIDER_DOWN,
        StopReason.PROVIDER_REFUSED,
        StopReason.SANDBOX_UNAVAILABLE,
        StopReason.PLATFORM_FAULT,
    }
)


class Result(BaseModel):
    """It is stored, so a field may be added but never changed."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    case: str
    mark: Mark
    stop_reason: StopReason = StopReason.COMPLETED
    spent_micros: int = 0
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0
    interventions: int = 0  # the times that it wanted a person. None is there.
    failing_drafts: int = 0  # that the hidden checks fail, the delivery among them
    caught_by_checks: int = 0
    caught_by_review: int = 0  # and by no check
    judge_spent_micros: int = 0  # no part of `spent_micros`, which is the team's

    @property
    def passed(self) -> bool:
        return self.mark is Mark.PASSED

    @property
    def failure(self) -> str:
        """Empty for a pass. Where there is nothing to mark, why the run ended says more."""
        if self.mark is Mark.NO_SOLUTION and self.stop_reason is not StopReason.COMPLETED:
            return self.stop_reason.value
        return "" if self.passed else self.mark.value


def starting_files(case: Case) -> Workspace:
    return Workspace({path: text.encode() for path, text in case.files.items()})


async def give_starting_skills(case: Case, registry: Registry) -> None:
    """Before the run. A skill of the same name is left as it is, so this can be repeated on resuming."""
    held = {skill.name for skill in await registry.latest()}
    for skill in (each.as_skill() for each in case.skills):
        if skill.name not in held:
            await registry.add(skill, after=None)


def order_for(case: Case, team: Team, cap_micros: int, inputs: Mapping[str, str] | None = None) -> Order:
    """With those of `inputs` that the team has, no grants and nobody to ask.

    `starting_files` must be put in the run's Blobs, and `give_starting_skills` called with its registry.
    """
    own = {name: value for name, value in (inputs or {}).items() if name in team.inputs}
    return Order(team, case.goal, cap_micros, terms=Terms(inputs=own, files=starting_files(case).manifest()))


async def require_measurable(
    team: Team,
    case: Case,
    cap_micros: int,
    specs: Mapping[str, ModelSpec],
    toolbox: Toolbox,
    inputs: Mapping[str, str] | None = None,
) -> None:
    """Raises BadInput for a team that no case could start. Whatever else ends this one at once is its result."""
    order = order_for(case, team, cap_micros, inputs)
    cleaned(team.inputs, order.terms.inputs)
    try:
        chosen(team.inputs, order.terms.inputs)
        team.require(Grants(), toolbox)
    except BadInput as error:
        raise BadInput(f"{team.label} cannot be measured, since a case gives no inputs or grants. {error}") from error
    try:
        await preflight(order, specs, (), starting_files(case), toolbox)
    except BadInput as error:
        if isinstance(error, CapTooSmall) or not cap_micros:
            raise BadInput(f"{team.label} cannot be measured with this cap for a case. {error}") from error
    if case.rubric:
        try:
            await preflight(rubrics.order_for(case, case.rubric.reference, case.judge_cap_micros), specs)
        except BadInput as error:
            raise BadInput(f"The rubric of {case.id} cannot be judged on this model. {error}") from error


def model_label(specs: Mapping[str, ModelSpec]) -> str:
    """The models that serve the tiers. Scores are compared only under one label."""
    return " + ".join(dict.fromkeys(specs[tier].name for tier in TIERS))


def in_series(cases: Iterable[Case]) -> list[list[Case]]:
    """Each list is taken in turn, with skills and memory of its own. Different lists can be taken at once."""
    chains: dict[tuple[str, str], list[Case]] = {}
    for case in cases:
        chains.setdefault((case.series, "" if case.series else case.id), []).append(case)
    return list(chains.values())


async def order_for_judge(case: Case, journals: Journals, blobs: Blobs) -> Order | None:
    """The run that must end before `assess`, if the case needs one. Only the platform may read it.

    It is started, and continued after one of the INTERRUPTIONS, as the team's is. Raises Unscorable.
    """
    if not case.rubric or rubrics.mark_unread(work := await _work(case, _ending(journals), blobs)):
        return None
    return rubrics.order_for(case, work, case.judge_cap_micros)


async def assess(
    case: Case,
    journals: Journals,
    blobs: Blobs,
    sandbox: Sandbox,
    *,
    seconds: float,
    judged: Journals = (),
    hired: Journals = (),
) -> Result:
    """`journals` are the team's, `hired` its hires', and `judged` those of `order_for_judge`. Raises Unscorable."""
    ended, entries = _ending(journals), journals[-1]

    async def mark(files: Mapping[str, events.FileRef], outputs: Mapping[str, object]) -> Mark:
        return await scoring.mark(case, await _contents(files, blobs), outputs, sandbox)

    final = await (_by_rubric(case, ended, blobs, judged) if case.rubric else mark(ended.files, ended.outputs))
    drafts = [] if case.rubric else drafts_in(entries, ended.files)  # judging each would cost money
    failing = [
        draft
        for draft in drafts
        if (final if draft.files == ended.files else await mark(draft.files, {})) is not Mark.PASSED
    ]
    happened = (entry.event for journal in (*journals, *hired) for entry in journal)
    calls = [event for event in happened if isinstance(event, events.CallSettled)]
    return Result(
        case=case.id,
        mark=final,
        stop_reason=ended.stop_reason,
        spent_micros=sum(map(history.spent_micros, journals)),
        calls=len(calls),
        tokens_in=sum(call.usage.prompt_tokens for call in calls),
        tokens_out=sum(call.usage.output_tokens for call in calls),
        seconds=round(seconds, 1),
        interventions=sum(map(_wants_a_person, entries)),
        failing_drafts=len(failing),
        caught_by_checks=sum(draft.failed_a_check for draft in failing),
        caught_by_review=sum(draft.was_returned and not draft.failed_a_check for draft in failing),
        judge_spent_micros=sum(map(history.spent_micros, judged)),
    )


def _ending(journals: Journals) -> events.RunEnded:
    ended = history.ending(journals[-1])
    assert ended
    if ended.stop_reason in INTERRUPTIONS:
        raise Unscorable(ended.detail or f"The run ended early: {ended.stop_reason.replace('_', ' ')}.")
    return ended


async def _contents(files: Mapping[str, events.FileRef], blobs: Blobs) -> dict[str, bytes]:
    return {path: await blobs.get(file.digest) for path, file in files.items()}


async def _work(case: Case, ended: events.RunEnded, blobs: Blobs) -> str:
    return rubrics.work_in(scoring.made_for(case, await _contents(ended.files, blobs)), ended.outputs)


async def _by_rubric(case: Case, ended: events.RunEnded, blobs: Blobs, judged: Journals) -> Mark:
    if unread := rubrics.mark_unread(await _work(case, ended, blobs)):
        return unread
    if not judged:
        raise Unscorable("The work has not been judged.")
    return rubrics.mark(_ending(judged))


def _wants_a_person(entry: Entry) -> bool:
    is_unasked = isinstance(entry.event, events.Notice) and entry.key.endswith(":unasked")
    return is_unasked or isinstance(entry.event, events.Asked)
