"""Turns the arguments of `run` into an order: a new one, or the one that a journal began with."""

from argparse import Namespace
from dataclasses import replace

from agents_runtime import teams
from agents_runtime.cli import options, progress
from agents_runtime.core.errors import BadInput
from agents_runtime.core.journal import Entry
from agents_runtime.core.tools import Grants
from agents_runtime.engine import changes
from agents_runtime.engine.checks import holds_any_of, load_checks
from agents_runtime.engine.order import Order, clean_goal
from agents_runtime.engine.run_folder import RunFolder
from agents_runtime.engine.terms import Terms
from agents_runtime.standalone import naming
from agents_runtime.steps.scope import BUYER
from agents_runtime.template import input_files, parse_own_team
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.workspace.files import Workspace
from agents_runtime.workspace.project import Project


def new_order(arguments: Namespace) -> tuple[Order, Project]:
    _require_agreement(arguments)
    cap_micros = options.dollars(arguments.cap, "--cap")
    team = naming.team_named(arguments.team)
    inputs, given_files = naming.inputs_of(team, options.pairs(arguments.input), called="--input")
    terms = Terms(
        inputs=inputs,
        files=given_files.manifest(),
        checks=load_checks(arguments.checks) if arguments.checks else Acceptance(),
        attended=arguments.ask,
        people=dict.fromkeys(arguments.person, BUYER),
        grants=Grants(tools=arguments.grant, hosts=arguments.host, unasked=arguments.unasked),
        keep_old_tests=not arguments.drop_old_checks,
        shows_prompts=team.prompts == "closed",
    )
    order = Order(team, clean_goal(arguments.goal), cap_micros, arguments.accept, terms)
    if arguments.start is None:
        return order, Project(given_files)
    project = naming.project_at(arguments.start, except_for=arguments.out, called="--from")
    if earlier := RunFolder(arguments.start, progress.show).entries():
        order = replace(order, terms=changes.following(Order.from_opening(earlier[0], team), terms))
    hidden = [content for path, content in project.files.items() if holds_any_of(order.acceptance, path, content)]
    if arguments.checks and arguments.checks.is_file():
        hidden.append(arguments.checks.read_bytes())
    order, project = changes.starting_from(order, project.without(hidden))
    return order, replace(project, files=Workspace({**project.files, **given_files}))


def as_begun(order: Order, opening: Entry, arguments: Namespace) -> Order:
    """Only the cap, the checks and --ask can change: the finished steps were done on the other terms."""
    out = arguments.out
    if not arguments.resume and arguments.fork is None:
        raise BadInput(f"{out} already holds a run. Add --resume to go on with it, or choose another folder.")
    team = parse_own_team(opening.private["template"], source=f"the journal in {out}")
    begun = Order.from_opening(opening, team)
    # A built-in team may have been upgraded since; the run then goes on with the version in its journal.
    is_same_team = team.name == order.team.name if arguments.team in teams.names() else team.text == order.team.text
    if not is_same_team or begun.goal != order.goal:
        raise BadInput(f"The run in {out} began with another team or goal. Repeat those, or choose another folder.")
    for name, value in order.terms.inputs.items():
        if begun.inputs.get(name) != value:
            raise BadInput(f"The run in {out} began without {name}={value}. Leave it out, or choose another folder.")
    for name, path in input_files.paths_in(order.team.inputs, order.terms.inputs).items():
        if order.terms.files[path] != begun.terms.files[path]:
            raise BadInput(f"The run in {out} began with another {name}. Leave it out, or choose another folder.")
    if arguments.drop_old_checks and begun.terms.keep_old_tests:
        raise BadInput(f"The run in {out} began without --drop-old-checks. Leave it out, or choose another folder.")
    if not order.terms.people.keys() <= begun.people.keys():
        raise BadInput(f"The run in {out} began without that --person. Leave it out, or choose another folder.")
    if any(not set(given) <= set(getattr(begun.terms.grants, name)) for name, given in order.terms.grants):
        raise BadInput(f"The run in {out} began with other grants. Leave them out, or choose another folder.")
    if arguments.start and order.terms.files != begun.terms.files:
        progress.say(f"The run goes on with the files that it began with, not those now in {arguments.start}.")
    checks = order.terms.checks if arguments.checks else begun.terms.checks
    terms = begun.terms.model_copy(update={"checks": checks, "attended": begun.terms.attended or arguments.ask})
    return replace(begun, cap_micros=order.cap_micros, accept=order.accept or begun.accept, terms=terms)


def answers(arguments: Namespace) -> bool:
    return arguments.answer is not None or arguments.no_answer


def _require_agreement(arguments: Namespace) -> None:
    if arguments.accept is not None and not arguments.accept.strip():
        raise BadInput("--accept is empty, so it would pass anything. Give a command.")
    if (arguments.fork is None) != (arguments.correction is None):
        raise BadInput(f"--fork and --correction go together. `agentstore steps {arguments.out}` lists the steps.")
    if answers(arguments) and not arguments.resume:
        raise BadInput("An answer is for a run that is waiting. Add --resume.")
    if arguments.drop_old_checks and arguments.start is None:
        raise BadInput("--drop-old-checks is for a run that starts from existing files. Add --from.")
