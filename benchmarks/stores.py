"""A throw-away store on the mock model, and how to sum up what was measured on it."""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import mock_model
from tests.support.store import Store


@contextmanager
def throw_away(*, seconds_a_call: float) -> Iterator[Store]:
    for name in list(os.environ):
        if name.startswith(("AGENTSTORE_", "STRIPE_", "DATABASE_URL", "REDIS_URL")) and name != "AGENTSTORE_CACHE":
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, mock_model.running(seconds=seconds_a_call) as url:
        store = Store(Path(folder, "home"), **mock_model.settings(url), AGENTSTORE_EMBEDDER="off").start()
        try:
            before = pace_ms()
            yield store
        finally:
            store.stop()
    print(f"The machine's pace: {before:.0f} ms before, and {pace_ms():.0f} ms after.")


def in_ms(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"median {cuts[49] * 1000:,.0f} ms, 95th percentile {cuts[94] * 1000:,.0f} ms, of {len(seconds):,}"


def pace_ms() -> float:
    """The processor time of a fixed piece of work. A shared machine's speed changes from minute to minute."""
    rows, began = [{"number": number, "text": str(number)} for number in range(20_000)], time.process_time()
    for _ in range(10):
        json.loads(json.dumps(rows))
    return 1000 * (time.process_time() - began)
