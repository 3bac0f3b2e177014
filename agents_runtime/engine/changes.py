"""A change: a new run that starts from files which exist, and that may have come from an earlier run."""

from dataclasses import replace

from agents_runtime.core.text import clip
from agents_runtime.engine import checks
from agents_runtime.engine.order import Order
from agents_runtime.engine.terms import Terms
from agents_runtime.template import Team
from agents_runtime.template.input_files import paths_in
from agents_runtime.template.inputs import still_valid
from agents_runtime.workspace.project import Project

MAX_EARLIER_GOALS = 6
MAX_EARLIER_GOAL_CHARS = 1_500


def following(earlier: Order, terms: Terms) -> Terms:
    """Adds what the earlier run was asked for and, unless the change is meant to alter them, its checks."""
    first, *since = (*earlier.terms.earlier_goals, clip(earlier.goal, MAX_EARLIER_GOAL_CHARS))
    goals = (first, *since[1 - MAX_EARLIER_GOALS :])  # the first says what the program is
    kept = checks.combined(earlier.acceptance, terms.checks) if terms.keep_old_tests else terms.checks
    return terms.model_copy(update={"earlier_goals": goals, "checks": kept})


def still_offered(earlier: Order, team: Team) -> dict[str, str]:
    """The earlier run's inputs, less those that this version of its team no longer has."""
    paths = paths_in(earlier.team.inputs, earlier.inputs)  # they are among the files that a change starts from
    files = {name: path for name, path in paths.items() if name in team.inputs and team.inputs[name].type == "file"}
    others = {name: value for name, value in earlier.inputs.items() if name not in paths}
    return still_valid(team.inputs, others) | files


def starting_from(order: Order, project: Project) -> tuple[Order, Project]:
    """Returns the project too, since a copy of a hidden test is taken out of it."""
    project = project.without([text.encode() for text in order.terms.checks.tests.values()])
    files = project.manifest | order.terms.files  # which so far holds the file inputs
    return replace(order, terms=order.terms.model_copy(update={"files": files})), project
