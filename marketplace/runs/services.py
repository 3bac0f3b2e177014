"""What a buyer can do to a run."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from agents_runtime.core.events import FileRef, Notice
from agents_runtime.core.journal import Entry
from agents_runtime.core.money import MAX_MICROS, format_usd
from agents_runtime.engine import changes, forks, history, questions
from agents_runtime.engine.order import Order, clean_goal
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.terms import Terms
from agents_runtime.template.inputs import chosen
from agents_runtime.workspace.files import Workspace
from agents_runtime.workspace.project import Project
from marketplace import refusals
from marketplace.accounts import services as accounts
from marketplace.accounts import standing
from marketplace.accounts.models import User
from marketplace.catalog.models import Pricing, Version
from marketplace.catalog.queries import why_not_runnable
from marketplace.ledger import services as ledger
from marketplace.organisations.models import Organisation
from marketplace.pricing.prices import Price
from marketplace.runs import (
    deals,
    dispatch,
    equipping,
    family,
    files,
    own_keys,
    paying,
    queries,
    recording,
    rooms,
    seats,
    supply,
    withholding,
)
from marketplace.runs.models import Run, Upload
from marketplace.runs.orders import order_of
from marketplace.runs.veil import WITHHELD

MAX_LIVE_RUNS_PER_USER = 2_000
MAX_KEY_CHARS = 255


@dataclass(frozen=True)
class Prepared:
    """A launch that has passed the checks which need no lock. No money has moved."""

    run: Run
    order: Order
    carried: Sequence[Entry] = ()
    is_repeat: bool = False  # so `run` is the one that its key started earlier


def launch(
    *,
    user: User,
    version: Version,
    goal: str,
    cap_micros: int,
    terms: Terms | None = None,
    upload: Upload | None = None,
    organisation: Organisation | None = None,
    idempotency_key: str = "",
    price: Price | None = None,
    own_key: str = "",
) -> Run:
    """Holds the cap and queues the run. Every refusal comes before any money moves. An organisation pays if given.

    `own_key` is the address of a provider, whom the buyer then pays for the calls of this run and those after it.
    Here and below, `price` is the one that the buyer saw, and any other is refused.
    """
    order = _order(version, goal, cap_micros, terms or Terms())
    wallet = paying.wallet_for(user, organisation)
    run = Run(owner=user, wallet=wallet, version=version, upload=upload, idempotency_key=idempotency_key)
    run.own_key_url = own_key
    return (
        _start_from(upload.manifest, run, order, price, note=upload.note) if upload else _start(run, order, seen=price)
    )


def prepare(
    *,
    user: User,
    version: Version,
    goal: str,
    cap_micros: int,
    terms: Terms,
    organisation: Organisation | None,
    idempotency_key: str,
    price: Price | None,
) -> Prepared:
    """The slow half of a launch, for a caller that will `admit` several runs in one transaction."""
    wallet = paying.wallet_for(user, organisation)
    run = Run(owner=user, wallet=wallet, version=version, idempotency_key=idempotency_key)
    return _prepare(run, _order(version, goal, cap_micros, terms), (), price)


@transaction.atomic
def admit(prepared: Prepared) -> Run:
    """Whoever admits several must first lock their owner, and then all of their wallets and guarantors in order."""
    run, order = prepared.run, prepared.order
    if prepared.is_repeat:
        return run
    accounts.lock(run.owner)  # keys and live runs are counted by person, whichever wallet pays
    if earlier := _launched_before(run, order):  # a twin of this request got there first
        return earlier
    standing.require_unsuspended(run.owner)
    if run.hired_by:
        family.admit(run)
    ledger.lock_in_order(*filter(None, {run.wallet, run.guarantor}))
    if not run.hired_by:
        _hold(run)
    deals.pledge(run)
    run.save(force_insert=True)
    seats.invite(run, order)
    recording.append(run, [order.opening(), *prepared.carried])
    transaction.on_commit(lambda: dispatch.enqueue(run.pk), robust=True)
    return run


def continue_run(*, run: Run, cap_micros: int, idempotency_key: str = "", price: Price | None = None) -> Run:
    """Starts a linked run, with a cap of its own, that reuses the finished work of an interrupted one."""
    rooms.require_unmeasured(run)
    if run.hired_by_id:
        raise refusals.Conflict("Another run hired this one. Continue that run, and this one goes on with it.")
    if not run.can_continue:
        raise refusals.Conflict("Only a run that was stopped, reached its cap or was interrupted can be continued.")
    linked = _after(run, run.version, continues=run, idempotency_key=idempotency_key)
    carried = list(history.carry_over(queries.entries(run)))
    return _start(linked, replace(order_of(run), cap_micros=cap_micros), carried, seen=price)


def change(
    *,
    run: Run,
    goal: str,
    cap_micros: int,
    terms: Terms,
    version: Version,
    idempotency_key: str = "",
    price: Price | None = None,
) -> Run:
    """Starts a version of the team on a run's files. An input left out keeps its value."""
    withholding.require_revealed(run)
    if not (ended := queries.ending(run)) or not ended.files:
        raise refusals.Conflict("Only a run that has ended with files can be changed.")
    earlier = order_of(run)
    terms = terms.model_copy(update={"inputs": changes.still_offered(earlier, version.team) | terms.inputs})
    with refusals.about("checks"):
        terms = changes.following(earlier, terms)
    order = _order(version, goal, cap_micros, terms)
    child = _after(run, version, parent=run, idempotency_key=idempotency_key)
    return _start_from(ended.files, child, order, price)


def fork(
    *, run: Run, step: str, correction: str, cap_micros: int, idempotency_key: str = "", price: Price | None = None
) -> Run:
    """Starts a linked run that corrects one step, and pays only for the calls that this changes."""
    withholding.require_revealed(run)
    if not run.ended_at:
        raise refusals.Conflict("Only a run that has ended can be forked. Wait for it, or stop it.")
    with refusals.about("correction"):
        correction = forks.clean_correction(correction)
    earlier = order_of(run)
    with refusals.about("step"):
        terms, carried = forks.fork(queries.entries(run), earlier.terms, step=step, correction=correction)
    child = _after(run, run.version, parent=run, forked_at=step, idempotency_key=idempotency_key)
    return _start(child, replace(earlier, cap_micros=cap_micros, terms=terms), carried, seen=price)


def stop(*, run: Run) -> None:
    """The worker that holds the run ends it within a moment. If none does, it ends here. So do those that it hired."""
    rooms.require_unmeasured(run)
    family.stop(run)


def vet(run: Run, order: Order, carried: Sequence[Entry]) -> None:
    """Raises what starting a hired run would, and starts nothing."""
    run.cap_micros = order.cap_micros
    deals.strike(run, order)
    deals.require_backing(run)
    _require_allowed(run, order)
    _require_possible(run, replace(order, cap_micros=run.work_cap_micros), carried)


def start_hired(run: Run, order: Order, carried: Sequence[Entry]) -> Run:
    return _start(run, order, carried)


def start_measured(run: Run, order: Order, carried: Sequence[Entry]) -> Run:
    """For a run with a room. It pays no fee, and is not rehearsed: if it ends at once, that is its result."""
    if not run.is_judging:
        _require_runnable(run)  # it needs no grant for skills, since they are its room's
    return admit(Prepared(run, _take(run, order), carried))


def _order(version: Version, goal: str, cap_micros: int, terms: Terms) -> Order:
    with refusals.about("goal"):
        return Order(version.team, clean_goal(goal), cap_micros, terms=terms)


def _after(run: Run, version: Version, **fields: object) -> Run:
    wallet = paying.wallet_for(run.owner, paying.organisation_of(run))
    return Run(owner=run.owner, wallet=wallet, version=version, own_key_url=run.own_key_url, **fields)


def _start_from(manifest: Mapping[str, FileRef], run: Run, order: Order, seen: Price | None, *, note: str = "") -> Run:
    order, project = changes.starting_from(order, Project(Workspace(_contents(manifest))))
    told = f"{note} {project.note}".strip()
    return _start(run, order, [Entry(key=":left-out", event=Notice(step="", text=told))] if told else [], seen=seen)


def _start(run: Run, order: Order, carried: Sequence[Entry] = (), *, seen: Price | None = None) -> Run:
    return admit(_prepare(run, order, carried, seen))


def _prepare(run: Run, order: Order, carried: Sequence[Entry], seen: Price | None) -> Prepared:
    order = _take(run, order)
    if earlier := _launched_before(run, order):
        return Prepared(earlier, order, is_repeat=True)
    _require_allowed(run, order)
    deals.strike(run, order, seen)
    own_keys.arrange(run, order)
    order = replace(order, cap_micros=run.work_cap_micros)
    with deals.explaining_the_work_cap(run):
        _require_possible(run, order, carried)
    return Prepared(run, order, carried)


def _take(run: Run, order: Order) -> Order:
    run.goal, run.cap_micros = WITHHELD if run.has_veiled_employer else order.goal, order.cap_micros
    run.had_checks = bool(order.acceptance)
    # Only a draft's test runs. A creator's run of a published version can be shared, so it is closed like any other.
    shows_prompts = run.version.listing.is_scratch and order.team.prompts == "closed"
    return replace(order, terms=order.terms.model_copy(update={"shows_prompts": shows_prompts}))


def _hold(run: Run) -> None:
    if Run.objects.filter(owner=run.owner, ended_at=None, hired_by=None).count() >= MAX_LIVE_RUNS_PER_USER:
        raise refusals.Conflict(f"You have {MAX_LIVE_RUNS_PER_USER:,} runs going. Wait for some, or stop them.")
    if organisation := paying.organisation_of(run):
        paying.require_allowance(run.owner, organisation, run.held_micros)
    own_keys.require_the_fee(run)
    ledger.hold(wallet=run.wallet, amount_micros=run.held_micros, reference=run.reference)


def _require_allowed(run: Run, order: Order) -> None:
    _require_runnable(run)
    equipping.require_grants(run.owner, run.version, order.terms.grants)


def _require_runnable(run: Run) -> None:
    standing.require_unsuspended(run.owner)
    if why := why_not_runnable(run.owner, run.version, is_begun=bool(run.continues_id or run.forked_at)):
        raise refusals.Conflict(why)


def _require_possible(run: Run, order: Order, carried: Sequence[Entry]) -> None:
    """For a run whose deal is struck."""
    if run.pricing == Pricing.GUARANTEED and order.team.pays_others:
        raise refusals.Conflict("A team with a guaranteed price cannot hire teams or pay people, as this one would.")
    toolbox = equipping.on_offer(order.team)
    if run.is_veiled:
        withholding.require_no_way_out(order, toolbox)
    if order.cap_micros > MAX_MICROS:
        raise refusals.Refusal(f"The largest cap is {format_usd(MAX_MICROS)}.", field="cap_micros")
    with refusals.about("inputs"):
        chosen(order.team.inputs, order.terms.inputs)
    with refusals.about("people"):
        questions.require_seats(order)
    models = own_keys.supply_for(run, supply.current())
    if models.state == "failed":
        raise refusals.NoModel(models.detail)
    with refusals.about(None):  # on this thread, not on the loop that serves everyone
        given, is_discreet = _contents(order.terms.files), bool(run.continues and run.is_veiled)
        asyncio.run(preflight(order, models.specs, carried, given, toolbox, is_discreet=is_discreet))


def _contents(manifest: Mapping[str, FileRef]) -> dict[str, bytes]:
    return {path: files.read(file) for path, file in manifest.items()}


def _launched_before(run: Run, order: Order) -> Run | None:
    key = run.idempotency_key
    if len(key) > MAX_KEY_CHARS or not key.isprintable():
        raise refusals.Refusal(f"An idempotency key is at most {MAX_KEY_CHARS} printable characters.")
    used = Run.objects.filter(owner=run.owner, idempotency_key=key)
    earlier = queries.runs_of(run.owner).filter(idempotency_key=key).first() if key and used.exists() else None
    if earlier and not (
        _request(earlier, order_of(earlier)) == _request(run, order) and _has_cap(earlier, run.cap_micros)
    ):
        raise refusals.Conflict("This idempotency key was used for a different request. Use a new one.")
    return earlier


def _has_cap(run: Run, asked_micros: int) -> bool:
    """Of a larger cap, a guaranteed run keeps only its price."""
    return run.cap_micros <= asked_micros if run.guarantor_id else run.cap_micros == asked_micros


def _request(run: Run, order: Order) -> tuple[object, ...]:
    links = run.continues_id, run.parent_id, run.forked_at
    return run.version.listing_id, run.wallet_id, run.own_key_url, run.goal, links, order.terms.model_dump()
