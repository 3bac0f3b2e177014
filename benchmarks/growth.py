"""Times pages and launches in two stores, with 100,000 rows in the ledger and with a million.

    python -m benchmarks.growth

One real run of `solo` is copied, with its events, calls and transfers, for 1,000 buyers. So the store, the team and the
buyer who is timed each have ten times the history. That buyer asks over HTTP, of each store in turn.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx2
import psycopg
from psycopg import sql

from benchmarks.stores import throw_away
from tests.support.store import Store

BUYERS = 1_000
TRANSFERS_A_RUN = 3
REQUESTS = 40
PASSWORD = "a long passphrase"
PAGES = ["/", "/runs", "/runs/{run}", "/teams", "/teams/solo", "/wallet", "/inbox", "/leaderboards"]
ROUTES = ["runs", "runs/{run}", "runs/{run}/events", "wallet", "wallet/statement", "teams/solo"]

Request = Callable[[], httpx2.Response]
Database = psycopg.Connection[Any]


def copy(database: Database, table: str, rest: str, **changes: str) -> None:
    """Inserts the rows `old` that `rest` selects, with these columns changed. An `id` that is not given is new."""
    listed = "SELECT column_name FROM information_schema.columns WHERE table_name = %s AND is_generated = 'NEVER'"
    names = [name for (name,) in database.execute(listed, [table]) if name != "id" or name in changes]
    values = [sql.SQL(changes[name]) if name in changes else sql.Identifier("old", name) for name in names]
    into, picked = sql.SQL(", ").join(map(sql.Identifier, names)), sql.SQL(", ").join(values)
    insert = sql.SQL("INSERT INTO {0} ({1}) SELECT {2} FROM {0} old, {3}")
    database.execute(insert.format(sql.Identifier(table), into, picked, sql.SQL(rest)))


def add_buyers(database: Database) -> None:
    """Like the first and only one, who is number 0."""
    database.execute(f"CREATE TEMP TABLE buyer AS SELECT n, 1000000 + n AS id FROM generate_series(1, {BUYERS - 1}) n")
    copy(database, "accounts_party", "buyer WHERE old.id = (SELECT party_id FROM accounts_user)", id="buyer.id")
    copy(database, "accounts_user", "buyer", id="buyer.id", party_id="buyer.id", email="n || '@example.com'")
    copy(database, "ledger_wallet", "buyer", id="buyer.id", party_id="buyer.id")
    copy(database, "ledger_account", "buyer", wallet_id="buyer.id")
    database.execute("ALTER TABLE buyer ADD wallet_id bigint; UPDATE buyer SET wallet_id = id")
    database.execute("INSERT INTO buyer SELECT 0, owner_id, wallet_id FROM runs_run")


def add_runs(database: Database, model: str, count: int) -> None:
    database.execute(f"""
        CREATE TEMP TABLE made AS SELECT gen_random_uuid() AS run, buyer.id AS owner, wallet_id AS wallet,
        now() - interval '1 day' - random() * interval '300 days' AS at
        FROM generate_series(1, {count}) number JOIN buyer ON n = number % {BUYERS} ORDER BY at; ANALYZE made
    """)
    times = dict.fromkeys(("created_at", "ended_at", "queued_at"), "at")
    copy(
        database, "runs_run", f"made WHERE old.id = '{model}'", id="run", owner_id="owner", wallet_id="wallet", **times
    )
    for table in ("runs_journalentry", "runs_call"):
        copy(database, table, f"made WHERE old.run_id = '{model}'", run_id="run")
    copy(database, "receipts_receipt", f"made WHERE old.run_id = '{model}'", run_id="run", text="'{}'")
    same_kind = "SELECT b.id FROM ledger_account a JOIN ledger_account b USING (kind)"
    theirs = f"({same_kind} WHERE a.id = old.{{}} AND b.wallet_id = wallet)"
    sides = {side: theirs.format(side) for side in ("source_id", "destination_id")}
    names = {"key": "'run:' || run || ':' || old.kind", "reference": "'run:' || run", "created_at": "at"}
    copy(database, "ledger_transfer", f"made WHERE old.reference = 'run:{model}'", **names, **sides)
    database.execute("VACUUM ANALYZE")
    database.execute("CHECKPOINT")


def signed_in(store: Store, email: str) -> httpx2.Client:
    browser = httpx2.Client(base_url=store.url, trust_env=False)
    token = browser.get("/accounts/signup/").cookies["agentstore_csrf"]
    browser.post("/accounts/signup/", data={"email": email, "password1": PASSWORD, "csrfmiddlewaretoken": token})
    return browser


@contextmanager
def grown_to(size: int) -> Iterator[dict[str, Request]]:
    with throw_away(seconds_a_call=0) as store, store.database() as database:
        browser, customer = signed_in(store, "timed@example.com"), store.customer("timed@example.com")
        run = customer.result(customer.launch("solo"))["id"]
        customer.get(f"runs/{run}/receipt/signed").raise_for_status()
        database.execute("SET session_replication_role = replica")  # no triggers, so balances do not follow
        add_buyers(database)
        add_runs(database, run, size // TRANSFERS_A_RUN)
        tables = ("ledger_transfer", "runs_run", "runs_journalentry")
        print(*(f"{each}: {database.execute(f'SELECT count(*) FROM {each}').fetchone()[0]:,}" for each in tables))
        yield {
            **{page: partial(browser.get, page.format(run=run)) for page in PAGES},
            **{f"API: {route}": partial(customer.get, route.format(run=run)) for route in ROUTES},
            "A launch": partial(customer.post, "runs", json={"team": "solo", "goal": "a goal", "cap_micros": 50_000}),
        }


def ms_of(request: Request) -> float:
    began = time.perf_counter()
    response = request().raise_for_status()
    ms = 1000 * (time.perf_counter() - began)
    time.sleep(1 if response.status_code == 201 else 0)  # until its run has ended, and so let go of the wallet
    return ms


def main() -> None:
    with grown_to(100_000) as small, grown_to(1_000_000) as large:
        print("| Median of | At 100,000 | At a million | Ratio |\n|---|---|---|---|")
        for name in small:
            pairs = [(ms_of(small[name]), ms_of(large[name])) for _ in range(REQUESTS)]
            few, many = map(statistics.median, zip(*pairs, strict=True))
            print(f"| {name} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |")


if __name__ == "__main__":
    main()
