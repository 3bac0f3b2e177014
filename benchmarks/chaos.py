"""A thousand runs on the processes of docker-compose.yml, while they are killed, frozen and restarted.

    python -m benchmarks.chaos [--runs N] [--seconds S] [--seed N] [--keep DIR]

The seed fixes the orders, the harm and its order, and the model's faults. What each one interrupts is up to the clock.
"""

import argparse
import tempfile
import time
from pathlib import Path

import httpx2

from benchmarks import mock_model
from tests.support import chaos
from tests.support.deployment import deployed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--seconds", type=int, default=180, help="over which they are launched")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the data and the logs")
    options, began = parser.parse_args(), time.monotonic()
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock_model.running(seconds=1, faults=0.1, seed=options.seed) as url,
        deployed(options.keep or Path(scratch), chaos.settings(url)) as deployment,
    ):
        done = chaos.Chaos(deployment, url, seed=options.seed)
        audit = done.run(runs=options.runs, buyers=5, seconds=options.seconds, calm_s=4)
        at_the_model = httpx2.get(f"{url}/counts", trust_env=False).json()
    print(f"Harm: {dict(done.faults)}\nAt the model: { ({kind: at_the_model[kind] for kind in mock_model.FAULTS}) }")
    print(f"Endings: {dict(done.endings)}\nCalls: {dict(done.calls)}")
    print(f"Events, each seen once: {done.events:,}. Requests and sockets tried again: {done.retries:,}.")
    print(f"{audit.strip()}\nClean, in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
