"""Prices, stakes, and runs under each pricing. The operations play the worker, so no model is called."""

from contextlib import contextmanager

import pytest
from django.db import IntegrityError, transaction

from agents_runtime.core.errors import BadInput
from agents_runtime.core.events import CallSettled, RunEnded
from agents_runtime.core.outcome import StopReason, Verdict
from agents_runtime.engine import history
from marketplace.catalog.models import Pricing, Version
from marketplace.pricing import services as pricing
from marketplace.pricing import stakes
from marketplace.pricing.prices import Price
from marketplace.refusals import Conflict, ShortWallet
from marketplace.runs import buying, deals, family, leases, queries, recording, services, waiting
from marketplace.runs.models import Run
from tests.support import deals as help_with
from tests.support import runs
from tests.support.money.model import BY_RESULTS, OUTAGES, Job, Shares
from tests.support.money.world import CENT, USD, Idle, operation

ENDINGS = [
    *[("completed", "verified")] * 6,
    ("completed", "self_tested"),
    *[("acceptance_failed", "failed")] * 3,
    ("check_failed", "unchecked"),
    ("cap_reached", "unchecked"),
    ("provider_down", "unchecked"),
    ("platform_fault", "unchecked"),
]
LEAST_WORK = 5 * CENT
CODE = b"print(42)"


def version_of(team):
    return Version.objects.select_related("listing__owner").get(pk=team.version_id)


def row_of(job):
    return Run.objects.get(pk=job.id)


def _as_price(price):
    return Price(Pricing(price[0]), *price[1:])


def _cap_for(world, price):
    """What is asked for, and what is then held."""
    asked = price[1] + world.amount(8 * USD, least=LEAST_WORK)
    return asked, price[1] if price[0] == "guaranteed" else asked


def _active(world):
    return [job for job in world.model.jobs if not (job.reason or job.told or job.is_stopping)]


@contextmanager
def _as_worker(job):
    lease, _ = leases.claim(job.id)
    yield lease
    leases.release(lease)


def _answered_call(world, job, lease, reserved):
    call = runs.reserve(lease, reserved)
    charged, overrun = world.amount(reserved, least=0), world.pick([0, 0, 777])
    settled = CallSettled(call=call, outcome="answered", charged_micros=charged, absorbed_micros=overrun)
    runs.write(lease, settled, text="", finish="complete")
    job.work, job.has_answer = job.work + charged, True
    if job.price[0] in BY_RESULTS and not job.has_files:
        runs.write_file(lease, "main.py", CODE)
        job.has_files = True


@operation(1)
def set_price(world):
    team, kind, micros = world.pick(world.teams), world.pick(Pricing.values), world.amount(6 * USD, least=LEAST_WORK)
    price = kind, micros * (kind != "free"), world.amount(micros, least=LEAST_WORK) * (kind == "guaranteed")
    pricing.set_price(user=team.owner, listing=version_of(team).listing, price=_as_price(price))
    team.price = price


@operation(2, ShortWallet)
def move_stake(world):
    person, key = world.pick(world.people), world.key().hex
    move, route = world.pick([*[(stakes.add, ("available", "stake"))] * 2, (stakes.take_back, ("stake", "available"))])
    micros = world.amount(min(world.balances[person.party_id, route[0]] + 1, 5 * USD))
    with world.spending(person.party_id, micros, route[0]):
        world.twice(lambda: move(user=person, amount_micros=micros, key=key))
    world.model.move(person.party_id, micros, *route)


@operation(10, ShortWallet, Conflict)
def launch(world):
    purse, team = world.pick(sorted(world.wallets)), world.pick(world.teams)
    user = world.owners[purse]
    if team.owner == user:  # which pays no fee, so less often
        team = world.pick(world.teams)
    price = world.model.price_for(user, purse, team)
    (asked, cap), version = _cap_for(world, price), version_of(team)
    job = Job(None, user, purse, team, cap, price, world.model.shares_for(team))
    job.on_own_key = user == world.people[1] and price[0] not in BY_RESULTS and world.chance(0.4)
    more = {
        "idempotency_key": world.key().hex,
        "price": _as_price(price),
        "organisation": None if purse == user.party_id else world.cast.organisation,
        "own_key": world.cast.provider * job.on_own_key,
    }
    with world.spending(purse, job.held):
        job.id = world.twice(lambda: help_with.order(user, version, asked, **more)).pk
    world.model.start(job)
    world.tally.outcomes["run on the buyer's own key"] += job.on_own_key


@operation(2, ShortWallet, Conflict)
def continue_run(world):
    """It is held to its quote. That one job pays one fee is checked by `upkeep`."""
    reasons = ("stopped", "cap_reached", *OUTAGES)
    earlier = world.pick(job for job in _own(world) if job.reason in reasons and not job.is_continued)
    quoted = deals.quote_to_continue(row := row_of(earlier)).price
    price, key = (quoted.pricing.value, quoted.price_micros, quoted.cover_micros), world.key().hex
    asked, cap = _cap_for(world, price)
    job = Job(None, earlier.user, earlier.purse, earlier.team, cap, price, earlier.shares, continues=earlier)
    job.on_own_key = earlier.on_own_key
    with world.spending(earlier.purse, job.held):
        run = world.twice(lambda: services.continue_run(run=row, cap_micros=asked, idempotency_key=key, price=quoted))
    job.id, earlier.is_continued = run.pk, True
    world.model.start(job)


def _own(world):
    """Those that a buyer launched: neither hired, nor entered in a bounty."""
    entered = [job for bounty in world.model.bounties for job, _ in bounty.entries]
    return [job for job in world.model.jobs if not job.employer and job not in entered]


@operation(8)
def call_the_model(world):
    job = world.pick(job for job in _active(world) if job.room)
    reserved = world.amount(job.room // world.pick([1, 3, 3]))
    with _as_worker(job) as lease:
        if world.chance(0.15):
            runs.reserve(lease, reserved)
            job.lost += reserved
            world.tally.faults["worker died during a call"] += 1
        else:
            _answered_call(world, job, lease, reserved)


@operation(2)
def try_to_pass_the_cap(world):
    job = world.pick(_active(world))
    with _as_worker(job) as lease:
        with pytest.raises(IntegrityError, match=r"than_the_cap|inside_the_cap"):
            runs.reserve(lease, job.room + 1)
        if job.room and world.chance(0.3):
            call = runs.reserve(lease, job.room)
            with pytest.raises(IntegrityError, match="charged_within_reservation"):
                runs.settle(lease, call, job.room + 1)
            runs.settle(lease, call, job.room)
            job.work, job.has_answer = job.work + job.room, True


@operation(12)
def end_run(world):
    job = world.pick(_active(world))
    job.told = world.pick(ENDINGS)
    reason, verdict = StopReason(job.told[0]), Verdict(job.told[1])
    with _as_worker(job) as lease:
        if job.room and not job.has_answer and world.chance(0.4):
            _answered_call(world, job, lease, world.amount(job.room))
        with transaction.atomic():
            run = leases.locked(lease)
            if job.lost:
                recording.append(run, list(history.settle_lost_calls(queries.entries(run))))
        files = {"main.py": runs.reference(CODE)} if job.has_files else {}
        ending = {"status": reason.status, "stop_reason": reason, "verdict": verdict, "detail": "", "outputs": {}}
        runs.write(
            lease, RunEnded(**ending, cap_micros=run.work_cap_micros, spent_micros=run.spent_micros, files=files)
        )
    family.tend(job.id)
    _must_have_ended(world, job)


@operation(2)
def stop_run(world):
    job = world.pick(_active(world))
    if job.room and world.chance(0.5):  # while a worker has it
        lease, run = leases.claim(job.id)
        services.stop(run=run)
        _answered_call(world, job, lease, world.amount(job.room))
        waiting.park(lease)
        family.tend(job.id)
    else:
        run = row_of(job)
        world.twice(lambda: services.stop(run=run))
    _must_have_ended(world, job)


def _must_have_ended(world, job):
    world.follow_runs()
    assert all(each.reason for each in job.family), "a run, or one that it hired, outlived its ending"


@operation(5, BadInput)
def hire_a_team(world):
    employer, team = world.pick(_may_pay_others(world)), world.pick(world.teams)
    price = world.model.price_for(employer.user, employer.purse, team)
    if employer.room < price[1] + LEAST_WORK:
        raise Idle
    asked = world.amount(employer.room, least=price[1] + LEAST_WORK)
    run = help_with.hire(row_of(employer), version_of(team), asked)
    job = Job(run.pk, employer.user, employer.purse, team, asked, price, world.model.shares_for(team), employer)
    world.model.start(job)


def _may_pay_others(world):
    return [job for job in _active(world) if job.price[0] != "guaranteed" and job.room and not job.on_own_key]


@operation(2)
def offer_a_wage(world):
    job, person = world.pick(job for job in _may_pay_others(world) if not _is_veiled(job)), world.pick(world.people)
    micros = world.amount(min(job.room, 2 * USD))
    question = help_with.ask_for_a_wage(row_of(job), person, micros)
    job.open_wages[question] = person, micros, Shares(person.party_id, world.model.share_bps)


def _is_veiled(job):
    return job.price[0] in BY_RESULTS or bool(job.employer and _is_veiled(job.employer))


@operation(4)
def answer_for_a_wage(world):
    job = world.pick(job for job in _active(world) if job.open_wages)
    question, text = world.pick(job.open_wages), world.pick(["Fine.", "Fine.", "Fine.", None])
    person, micros, shares = job.open_wages.pop(question)
    world.twice(lambda: waiting.reply(user=person, question=question, text=text))
    if text and person != job.user:
        job.wages += micros
        world.model.sell(job.purse, micros, "held", shares, job, is_wage=True)


@operation(3, ShortWallet)
def buy_a_delivery(world):
    unverified = (job for job in _own(world) if job.price[0] in BY_RESULTS and job.reason and job.verdict != "verified")
    job = world.pick(job for job in unverified if job.has_files and not job.is_continued and not job.is_bought)
    pricing, price, _ = job.line[0].price
    micros = price - sum(each.paid for each in job.line) if pricing == "guaranteed" else price
    run = row_of(job)
    with world.spending(job.purse, micros):
        world.twice(lambda: buying.buy(run=run, price_micros=micros))
    job.is_bought = True
    world.model.sell(job.purse, micros, "available", job.shares, job)
