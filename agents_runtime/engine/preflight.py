"""Refuses, before any money moves, an order that could not make its first call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.journal import Entry
from agents_runtime.core.model import HIDDEN_PROMPT_TOKENS, ModelSpec
from agents_runtime.core.money import format_usd
from agents_runtime.core.outcome import StopReason
from agents_runtime.core.sandbox import Offer
from agents_runtime.core.tools import Toolbox
from agents_runtime.effects.budget import Budget, CapReached
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.recorder import Recorder
from agents_runtime.engine import closed
from agents_runtime.engine.order import Means, Order
from agents_runtime.engine.questions import require_seats
from agents_runtime.engine.rehearsal import CutShort, Scratch, Uncallable, rehearse
from agents_runtime.engine.run import root_scope
from agents_runtime.template.input_files import require_files

REHEARSAL_ENTRIES = 20


class CapTooSmall(BadInput):
    def __init__(self, cap_micros: int, needed_micros: int) -> None:
        super().__init__(
            f"A cap of {format_usd(cap_micros)} is too small for one model call. "
            f"The first call alone needs {format_usd(needed_micros)} set aside."
        )
        self.needed_micros = needed_micros


async def preflight(
    order: Order,
    specs: Mapping[str, ModelSpec],
    carried: Sequence[Entry] = (),
    files: Mapping[str, bytes] | None = None,
    toolbox: Toolbox | None = None,
    *,
    is_discreet: bool = False,
) -> None:
    """Rehearses the run with no money as far as its first new call, which tells exactly what that call needs.

    `files` is the content of `order.terms.files`. A discreet refusal quotes nothing from `carried`.
    """
    if order.cap_micros <= 0:
        raise BadInput("The cap must be more than zero.")
    toolbox = toolbox or Toolbox()
    require_seats(order)
    require_files(order.team.inputs, order.inputs, order.terms.files)
    order.team.require(order.terms.grants, toolbox)
    inert = {name: replace(tool, run=_end_rehearsal) for name, tool in toolbox.ready.items()}
    scratch, nowhere = Scratch((files or {}).values(), max_entries=REHEARSAL_ENTRIES), _Nowhere()
    models = {name: Uncallable(spec) for name, spec in specs.items()}
    means = Means(models, scratch, scratch, nowhere, belongings=Belongings(Toolbox(inert), nowhere, nowhere, nowhere))
    recorder = Recorder(scratch, carried, is_closed=order.is_closed)
    scope = root_scope(order, means, recorder, Budget(cap_micros=-1), Halt())
    if not (cause := await rehearse(order, scope)):
        return
    needed_micros = cause.needed_micros if isinstance(cause, CapReached) else _cheapest_call(order, specs)
    if needed_micros > order.cap_micros and isinstance(cause, CapReached) and cause.what == "hire":
        raise BadInput(
            f"This team begins with a hire, for which {format_usd(needed_micros)} is set aside, and the cap leaves "
            f"{format_usd(order.cap_micros)} for the work. Raise the cap."
        ) from cause
    if needed_micros > order.cap_micros:
        raise CapTooSmall(order.cap_micros, needed_micros) from cause
    if cause.reason in (StopReason.CONTEXT_OVERFLOW, StopReason.TEMPLATE_ERROR, StopReason.GAVE_UP):
        in_brief = f"The run would end at once: {cause.reason.replace('_', ' ')}."
        raise BadInput(in_brief if is_discreet else closed.detail(order, cause)) from cause


def _cheapest_call(order: Order, specs: Mapping[str, ModelSpec]) -> int:
    """For when the rehearsal ends before any call, as it does at a sandbox command."""
    roles = [order.team.roles[name] for step in order.team.walk() for name in step.speakers if name not in order.people]
    prices = [(specs.get(role.prefers or "") or specs[role.model]).price for role in roles if not role.replies]
    return min(
        (each.worst_case_micros(prompt_tokens=HIDDEN_PROMPT_TOKENS, output_tokens=1) for each in prices), default=0
    )


async def _end_rehearsal(*_: object, **__: object) -> NoReturn:
    raise CutShort("The rehearsal is over.")


class _Nowhere:
    """The sandbox, memory, skills and other teams, where this rehearsal ends."""

    offer = Offer()
    pays_wages = False
    run = keep = recall = latest = add = choose = engage = staticmethod(_end_rehearsal)
