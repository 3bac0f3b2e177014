"""Hypothesis chooses the operations and their seeds, and shrinks a failure to the few that it needs."""

from collections import Counter
from random import Random

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from marketplace.payments import looking
from marketplace.pricing import stakes
from tests.support.money import bounties, paying_in, paying_out, running, upkeep  # noqa: F401  they add operations
from tests.support.money.world import OPERATIONS, USD, World

SEEDS = st.integers(0, 2**16 - 1)
NAMES = [name for name, each in OPERATIONS.items() for _ in range(each.weight)]


def open_for_business(world):
    """With money in every wallet, so that an episode's operations have something to work on."""
    paying_out.set_terms(world, 8_000, 0)
    for purse in world.wallets:
        purchase = paying_in.begin(world, purse, 40 * USD)
        paying_in.pay(world, purchase)
        looking.look(purchase.row())
    for person in world.people:
        paying_out.connect(world, person)
    stakes.add(user=world.people[0], amount_micros=3 * USD, key="opening")
    world.model.move(world.people[0].party_id, 3 * USD, "available", "stake")
    world.check()


def walk(cast, server, tally, names, *, is_local=False):
    """One episode without Hypothesis, of the operations with these names."""
    with World(cast, server, tally, is_local=is_local) as world:
        open_for_business(world)
        for number, name in enumerate(names):
            world.perform(name, number)
        upkeep.wind_up(world)


def explore(cast, server, tally, *, with_seed, episodes, steps, shrink=False):
    class Money(RuleBasedStateMachine):
        """One rule draws from all the operations. With a rule each, Hypothesis would leave half of them out of every
        episode, and few episodes would get from a top-up to a reversal.
        """

        world = None
        is_sound = False

        @initialize(salt=SEEDS)
        def open(self, salt):
            self.salt, self.drawn = f"{with_seed}.{salt}", Counter()
            self.world = World(cast, server, tally, is_local=Random(self.salt).random() < 0.5)
            open_for_business(self.world)

        @rule(drawn=SEEDS)
        def perform(self, drawn):
            self.drawn[drawn] += 1  # Hypothesis loves a zero, and each should be a new operation
            own_seed = f"{self.salt}.{drawn}.{self.drawn[drawn]}"
            note(name := Random(own_seed).choice(NAMES))
            self.is_sound = False
            self.world.perform(name, own_seed)
            self.is_sound = True

        def teardown(self):
            if self.world is not None:
                with self.world:
                    if self.is_sound:
                        upkeep.wind_up(self.world)

    run_state_machine_as_test(
        seed(with_seed)(Money),
        settings=settings(
            max_examples=episodes,
            stateful_step_count=steps,
            phases=[Phase.generate, *[Phase.shrink] * shrink],
            deadline=None,
            database=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        ),
    )
