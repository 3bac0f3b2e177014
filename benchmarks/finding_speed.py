"""Times the pages on which a buyer finds a team, in a throw-away store of 10,000 listings.

    python -m benchmarks.finding_speed [--no-embedder]

One person asks over HTTP, one request at a time, while the store's worker and scheduler run as usual.
"""

import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx2

from agents_runtime.memory.bert import Bert
from agents_runtime.testing.model_server import ModelServer
from benchmarks.finding_quality import LABELLED, SETTING, fetched_embedder
from marketplace.stack.attach import attached
from tests.support.commands import model_settings
from tests.support.store import Store
from tests.support.waiting import until

FEW, MANY = 100, 10_000
REQUESTS, WARM_UP, COUNTED = 300, 30, 20
COMMON_WORDS = ["team", "run", "writes", "model file"]  # each is in thousands of the listings
FILTERS = [
    "",
    "category=writing",
    "tag=education",
    "price=0.10&rating=4",
    "without=code",
    "sort=rating",
    "sort=cost&page=200",
]

Request = tuple[str, str]  # an address, and the job to describe first


def requests() -> dict[str, list[Request]]:
    from marketplace.catalog.queries import in_the_store

    kinds = [(kind, list(queries)) for part in ("tuning", "held_out") for kind, queries in LABELLED[part].items()]
    words = [query for kind, queries in kinds if kind != "jobs" for query in queries] + COMMON_WORDS
    random.Random(0).shuffle(words)
    slugs = list(in_the_store().order_by("-install_count", "pk").values_list("slug", flat=True))
    busy_and_any = zip(slugs, random.Random(0).sample(slugs, min(len(slugs), REQUESTS)), strict=False)
    return {
        "Search": [(f"/teams?{urlencode({'q': each})}", "") for each in words],
        "Search, API": [(f"/api/v1/teams?{urlencode({'q': each})}", "") for each in words],
        "Browse and filter": [(f"/teams?{each}", "") for each in FILTERS],
        "Suggest": [("/suggest", job) for kind, jobs in kinds if kind == "jobs" for job in jobs],
        "Home": [("/", "")],
        "Listing": [(f"/teams/{slug}", "") for pair in busy_and_any for slug in pair],
    }


def most_queries(asked: list[Request]) -> int:
    """Counted in this process, on the same database."""
    from django.db import connection, reset_queries
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client, counts = Client(SERVER_NAME="localhost"), []
    for address, job in [asked[0], *asked[:COUNTED]]:
        if job:
            client.post(address, {"goal": job})
        reset_queries()
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address).status_code == 200
        counts.append(len(captured))
    return max(counts[1:])  # the first fills this process's caches


def session_of_a_member() -> dict[str, str]:
    from django.test import Client

    from marketplace.accounts.services import find_or_create_user

    client = Client()
    client.force_login(find_or_create_user(email="member@example.com"))
    return {name: cookie.value for name, cookie in client.cookies.items()}


def milliseconds(url: str, asked: list[Request], cookies: dict[str, str]) -> list[float]:
    taken = []
    with httpx2.Client(base_url=url, trust_env=False, timeout=60, cookies=cookies) as client:
        client.get("/")
        for address, job in itertools.islice(itertools.cycle(asked), WARM_UP + max(REQUESTS, len(asked))):
            if job:
                saved = client.post(
                    address, data={"goal": job, "csrfmiddlewaretoken": client.cookies["agentstore_csrf"]}
                )
                assert saved.status_code == 302
            began = time.perf_counter()
            client.get(address).raise_for_status()
            taken.append(1000 * (time.perf_counter() - began))
    return taken[WARM_UP:]


@contextmanager
def throw_away_store(embedder: str) -> Iterator[Store]:
    model = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(
            Path(folder, "home"), **model_settings(model), **{SETTING: embedder}, DATABASE_URL="", REDIS_URL=""
        )
        os.environ.update(store.settings)
        try:
            store.start()
            with attached(prepare=False):
                yield store
        finally:
            store.stop()
            model.close()


def main() -> None:
    folder = None if "--no-embedder" in sys.argv else fetched_embedder()
    with throw_away_store(folder or "off") as store:
        from benchmarks.finding_seed import Seeder
        from marketplace.search import embedder

        httpx2.get(store.url, trust_env=False)  # the web process loads the embedder while the store is filled
        if folder:
            until(embedder.if_ready)
        seeder, queries = Seeder(Bert(Path(folder)) if folder else None), {}
        for count in (FEW, MANY):
            seeder.grow_to(count)
            queries[count] = {page: most_queries(asked) for page, asked in requests().items()}
        member = session_of_a_member()
        print(f"| Page | A visitor: median, ms | 95th | Signed in: median | 95th | Queries at {FEW} | at {MANY:,} |")
        for page, asked in requests().items():
            timed = (statistics.quantiles(milliseconds(store.url, asked, each), n=20) for each in ({}, member))
            times = " | ".join(f"{cuts[9]:.0f} | {cuts[18]:.0f}" for cuts in timed)
            print(f"| {page} | {times} | {queries[FEW][page]} | {queries[MANY][page]} |", flush=True)


if __name__ == "__main__":
    main()
