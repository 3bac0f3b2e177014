"""Bounties. Their entries are ended, stopped and made to hire by the operations in `running`."""

from datetime import timedelta

from django.utils import timezone

from marketplace.bounties import closing, entering, posting, rules
from marketplace.refusals import Conflict, Refusal, ShortWallet
from tests.support.deals import CHECKED
from tests.support.money.model import FREE, Bounty, Job
from tests.support.money.running import LEAST_WORK, version_of
from tests.support.money.world import CENT, USD, operation


def _open(world):
    return [bounty for bounty in world.model.bounties if bounty.is_open]


@operation(2, ShortWallet)
def post_bounty(world):
    person, now, hours = world.pick(world.people), timezone.now(), world.pick([3, 30, 100])
    reward = world.amount(6 * USD, least=10 * CENT)
    job = {"title": "A job", "goal": "a goal", "checks": CHECKED.checks, "idempotency_key": world.key().hex}
    with world.spending(person.party_id, reward):
        row = world.twice(lambda: posting.post(user=person, **job, reward_micros=reward, hours=hours, now=now))
    world.model.move(person.party_id, reward, "available", "escrow")
    world.model.bounties.append(Bounty(row, person.party_id, reward, now + timedelta(hours=hours)))


@operation(4, Refusal)
def enter_bounty(world):
    bounty = world.pick(_open(world)[:2])
    team = world.pick(team for team in world.teams if team.owner.party_id != bounty.purse)
    cap, stake = world.amount(3 * USD, least=LEAST_WORK), world.amount(bounty.reward, least=0)
    asked = {"user": team.owner, "bounty": bounty.row, "listing": version_of(team).listing, "now": timezone.now()}
    purse, key = team.owner.party_id, world.key().hex
    with world.spending(purse, cap + stake):
        entry = world.twice(lambda: entering.enter(**asked, cap_micros=cap, stake_micros=stake, idempotency_key=key))
    _entered(world, bounty, team, entry.run_id, cap, stake)


def _entered(world, bounty, team, run_id, cap, stake):
    purse = team.owner.party_id
    world.model.start(job := Job(run_id, team.owner, purse, team, cap, FREE, world.model.shares_for(team)))
    world.model.move(purse, stake, "available", "escrow")
    bounty.entries.append((job, stake))


@operation(1)
def enter_by_a_rule(world):
    world.pick(_open(world))
    team, cap, stake = world.pick(world.teams), world.amount(USD, least=LEAST_WORK), world.amount(USD, least=0)
    budget = (cap + stake) * world.pick([1, 2])
    terms = {"cap_micros": cap, "stake_micros": stake, "monthly_budget_micros": budget}
    rule = rules.add(user=team.owner, listing=version_of(team).listing, **terms)
    world.twice(lambda: rules.fire_due(now=timezone.now()))
    entered = dict(rule.firings.exclude(entry=None).values_list("bounty", "entry__run"))
    assert len(entered) * (cap + stake) <= budget, "a rule passed its budget"
    for bounty in _open(world):
        if bounty.row.pk in entered:
            _entered(world, bounty, team, entered[bounty.row.pk], cap, stake)
    rules.remove(rule=rule)


@operation(3)
def sweep_bounties(world):
    world.pick(_open(world))
    now = timezone.now()
    world.twice(lambda: closing.sweep(now=now))
    for bounty in _open(world):
        if world.model.winner(bounty) or bounty.deadline <= now:
            world.model.close(bounty)


@operation(1, Conflict)
def call_off_bounty(world):
    bounty, now = world.pick(_open(world)), timezone.now()
    if world.chance(0.3):
        closing.take_down(operator=world.cast.operator, bounty=bounty.row, reason="Not allowed.", now=now)
    else:
        posting.cancel(bounty=bounty.row, now=now)
        assert not bounty.entries, "a bounty with entries was cancelled"
    world.model.close(bounty)
