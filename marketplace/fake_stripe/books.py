"""What the fake remembers, in SQLite: Stripe's objects as JSON, with amounts in cents."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

API_VERSION = "2026-12-16.endive"
OPENING_BALANCE = 10_000_00  # so that what was earned from demo credit can be paid out
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS objects (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, parent TEXT, status TEXT, created INTEGER, body TEXT
);
CREATE INDEX IF NOT EXISTS by_kind ON objects (kind);
CREATE INDEX IF NOT EXISTS by_parent ON objects (kind, parent);
CREATE INDEX IF NOT EXISTS by_status ON objects (kind, status);
CREATE TABLE IF NOT EXISTS balances (account TEXT PRIMARY KEY, amount INTEGER);
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, request TEXT, status INTEGER, body TEXT, created INTEGER);
CREATE TABLE IF NOT EXISTS outbox (event TEXT PRIMARY KEY, attempts INTEGER DEFAULT 0, due INTEGER DEFAULT 0);
"""
PARENTS = {  # the field by which each kind is looked up, so the one with an index
    "checkout.session": "payment_intent",
    "refund": "payment_intent",
    "dispute": "payment_intent",
    "transfer": "transfer_group",
    "transfer_reversal": "transfer",
}


class Rejection(Exception):
    def __init__(self, message: str, code: str = "", *, status: int = 400, kind: str = "invalid_request_error") -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": {"type": kind, "message": message, **({"code": code} if code else {})}}


class Invalid(Rejection):
    """The request failed validation, so its idempotency key stays unused."""


class Books:
    def __init__(self, path: Path | None = None) -> None:
        self.sql = sqlite3.connect(path or ":memory:", timeout=10, isolation_level=None, check_same_thread=False)
        self.sql.executescript(_SCHEMA)
        self.sql.execute("INSERT OR IGNORE INTO balances VALUES ('', ?)", [OPENING_BALANCE])
        self.address = ""  # of the server, for links to its pages
        self.ahead_s = 0
        self.holds_refunds = False  # new ones stay pending
        self._lock = threading.RLock()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """All or nothing, and one thread at a time. It nests."""
        with self._lock:
            self.sql.execute("SAVEPOINT change")
            try:
                yield
            except BaseException:
                self.sql.execute("ROLLBACK TO change")
                raise
            finally:
                self.sql.execute("RELEASE change")

    def close(self) -> None:
        with self._lock:
            self.sql.close()

    def now(self) -> int:
        return int(time.time()) + self.ahead_s

    def add(self, kind: str, prefix: str, /, **fields: Any) -> Json:
        unique = f"{time.time_ns():x}{secrets.token_hex(6)}"  # in order of making, so that a seeded test repeats
        new = {"id": f"{prefix}_{unique}", "object": kind, "created": self.now(), **fields}
        self.sql.execute("INSERT INTO objects (id, kind, created) VALUES (?, ?, ?)", [new["id"], kind, self.now()])
        return self.update(new)

    def update(self, found: Json, /, **fields: Any) -> Json:
        found.update(fields)
        self.sql.execute(
            "UPDATE objects SET parent = ?, status = ?, body = ? WHERE id = ?",
            [found.get(PARENTS.get(found["object"], "")), found.get("status"), json.dumps(found), found["id"]],
        )
        return found

    def get(self, kind: str, object_id: str) -> Json:
        row = self.sql.execute("SELECT body FROM objects WHERE id = ? AND kind = ?", [object_id, kind]).fetchone()
        if row is None:
            raise Invalid(f"No such {kind}: '{object_id}'", "resource_missing", status=404)
        return dict(json.loads(row[0]))

    def find(self, kind: str, *, limit: int = -1, after: str = "", since: int = 0, **filters: Any) -> list[Json]:
        """Newest first. A filter is a field's value, or a list of the values that it may have."""
        columns = {PARENTS.get(kind): "parent", "status": "status"}
        conditions, values = ["kind = ?", "created >= ?"], [kind, since]
        if after:
            conditions.append("number < (SELECT number FROM objects WHERE id = ?)")
            values.append(self.get(kind, after)["id"])
        for name, wanted in filters.items():
            choices = wanted if isinstance(wanted, list) else [wanted]
            conditions.append(f"{columns.get(name, 'json_extract(body, ?)')} IN ({', '.join('?' * len(choices))})")
            values += choices if name in columns else [f"$.{name}", *choices]
        query = f"SELECT body FROM objects WHERE {' AND '.join(conditions)} ORDER BY number DESC LIMIT ?"
        return [json.loads(body) for (body,) in self.sql.execute(query, [*values, limit])]

    def balance(self, account: str = "") -> int:
        """The platform's, or a connected account's."""
        row = self.sql.execute("SELECT amount FROM balances WHERE account = ?", [account]).fetchone()
        return int(row[0]) if row else 0

    def set_balance(self, amount: int, account: str = "") -> None:
        self.sql.execute("INSERT OR REPLACE INTO balances VALUES (?, ?)", [account, amount])

    def move(self, source: Json, amount: int, kind: str, category: str = "", *, fee: int = 0) -> Json:
        """Into the platform's balance, or out of it."""
        self.set_balance(self.balance() + amount - fee)
        return self.add(
            "balance_transaction",
            "txn",
            amount=amount,
            fee=fee,
            net=amount - fee,
            currency="usd",
            source=source["id"],
            type=kind,
            reporting_category=category or kind,
            status="available",
        )

    def announce(self, subject: Json, *event_types: str) -> None:
        for name in event_types:
            event = self.add(
                "event", "evt", type=name, api_version=API_VERSION, livemode=False, data={"object": subject}
            )
            self.sql.execute("INSERT INTO outbox (event) VALUES (?)", [event["id"]])
