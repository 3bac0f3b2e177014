"""Runs the money state machine for long, in throw-away stores, and counts what it did.

    python -m benchmarks.money [--operations N] [--processes N] [--seed N] [--steps N] [--shrink] [--plant BUG]

Every operation is followed by the checks against the model. The full audit, and the comparison with the fake Stripe's
books, end each episode and are also an operation of their own. A failure prints its steps, and the seed of its batch.
"""

import argparse
import gc
import logging
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing

from agents_runtime.testing.model_server import ModelServer
from marketplace.fake_stripe.books import Books
from marketplace.fake_stripe.server import serving
from marketplace.gateway.connection import FAKE_SETTING
from marketplace.stack.attach import attached
from tests.support.commands import model_settings

EPISODES_IN_A_BATCH = 10  # beyond ten, Hypothesis replays the beginnings of earlier ones
SEEDS_APART = 100_000  # for each process
MAX_FAILURES = 10  # after which a process gives up
FAILED = "failed batch"

Counts = dict[str, Counter[str]]


def work(options: argparse.Namespace, process: int) -> Counts:
    for name in list(os.environ):
        if name.startswith(("AGENTSTORE_", "STRIPE_", "DATABASE_URL", "REDIS_URL")) and name != "AGENTSTORE_CACHE":
            del os.environ[name]
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[process % len(cores)]})  # it takes turns with its database, so they share a core
    with ExitStack() as stack:
        server, home = stack.enter_context(serving(Books())), stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(model_settings(stack.enter_context(closing(ModelServer()))))
        os.environ.update({FAKE_SETTING: server.address, "AGENTSTORE_HOME": home, "AGENTSTORE_EMBEDDER": "off"})
        stack.enter_context(attached())
        logging.disable(logging.WARNING)  # each injected fault is logged

        from django.db import connection, transaction
        from django.test.utils import setup_test_environment

        from tests.support.money import bugs, cast, machine, world

        setup_test_environment()
        if options.plant:
            stack.enter_context(bugs.BUGS[options.plant].plant())
        with transaction.atomic():
            people = cast.Cast()
            connection.run_on_commit = []  # there is no broker to tell
        gc.freeze()  # or the collector would keep walking every loaded module
        tally, seed = world.Tally(), options.seed + process * SEEDS_APART
        while tally.total * options.processes < options.operations and tally.outcomes[FAILED] < MAX_FAILURES:
            sizes = {"episodes": EPISODES_IN_A_BATCH, "steps": options.steps}
            try:
                machine.explore(people, server, tally, with_seed=seed, shrink=options.shrink, **sizes)
            except BaseException:
                print(f"{traceback.format_exc()}\nIt failed with --processes 1 --seed {seed}.", flush=True)
                tally.outcomes[FAILED] += 1
            with connection.cursor() as cursor:
                cursor.execute("VACUUM")  # episodes are rolled back
            print(f"Process {process}: {tally.total:,} operations", file=sys.stderr, flush=True)
            seed += 1
        return vars(tally)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=100_000, help="at least so many (default: %(default)s)")
    parser.add_argument("--processes", type=int, default=2, help="each has its own PostgreSQL and fake Stripe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=250, help="in an episode, counting those with nothing to act on")
    parser.add_argument("--shrink", action="store_true", help="spend up to five minutes making a failure short")
    parser.add_argument("--plant", metavar="BUG", help="one from tests/support/money/bugs.py, which should be found")
    options, began = parser.parse_args(), time.monotonic()
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        results = list(pool.map(work, [options] * options.processes, range(options.processes)))
    done, refused, faults, outcomes = (
        sum((counts[name] for counts in results), Counter[str]()) for name in ("done", "refused", "faults", "outcomes")
    )
    print("| Operation | Done | Refused |\n|---|---|---|")
    print(*(f"| {name} | {done[name]:,} | {refused[name]:,} |" for name in sorted(done + refused)), sep="\n")
    for heading, counts in ("Fault", faults), ("Outcome", outcomes):
        print(f"\n| {heading} | Times |\n|---|---|")
        print(*(f"| {name} | {count:,} |" for name, count in sorted(counts.items())), sep="\n")
    print(
        f"{done.total() + refused.total():,} operations and {outcomes['full audit']:,} full audits "
        f"in {time.monotonic() - began:,.0f} s. Failures: {outcomes[FAILED]}."
    )
    return 1 if outcomes[FAILED] else 0


if __name__ == "__main__":
    sys.exit(main())
