"""The order that a hired team is given."""

from collections.abc import Sequence

from pydantic import ValidationError

from agents_runtime.core.errors import BadInput
from agents_runtime.core.hiring import MAX_HIRE_DEPTH, MAX_HIRES, Job
from agents_runtime.engine.order import Order, clean_goal
from agents_runtime.engine.terms import Terms
from agents_runtime.template import Team
from agents_runtime.template.input_files import paths_in
from agents_runtime.template.inputs import chosen
from agents_runtime.tools import inside
from agents_runtime.verify.acceptance import Acceptance


def order_for(job: Job, team: Team) -> Order:
    """With no grant that its employer lacks. Raises BadInput."""
    allowed = team.within(job.grants, free=inside.NAMES)
    hosts = tuple(filter(team.covers, allowed.hosts))
    unasked = tuple(name for name in allowed.unasked if name in allowed.tools)
    try:
        checks = Acceptance(commands=job.accept)
    except ValidationError as error:
        raise BadInput("A command in `accept` is blank, too long or holds a NUL.") from error
    paths = paths_in(team.inputs, chosen(team.inputs, job.inputs)).values()
    terms = Terms(
        inputs=job.inputs,
        checks=checks,
        attended=job.attended,
        grants=allowed.model_copy(update={"hosts": hosts, "unasked": unasked}),
        files=job.files | {path: job.offered[path] for path in paths if path in job.offered},
    )
    return Order(team, clean_goal(job.goal), job.cap_micros, terms=terms)


def require_room(*, employers: Sequence[object], hires: int) -> None:
    """`employers` is the team that hires and all above it, and `hires` counts those made under the first of them."""
    if len(employers) > MAX_HIRE_DEPTH:
        raise BadInput(f"Teams hire each other at most {MAX_HIRE_DEPTH} deep.")
    if hires >= MAX_HIRES:
        raise BadInput(f"A run and those that it hires make at most {MAX_HIRES} hires in all.")


def require_no_cycle(team: object, *, employers: Sequence[object]) -> None:
    if team in employers:
        raise BadInput("A team cannot hire itself, or a team that it is working for.")
