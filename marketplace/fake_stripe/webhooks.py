"""Signs events and brings them to the store, again and again until it takes them."""

import hashlib
import hmac
import http.client
import time
from contextlib import closing

from marketplace.fake_stripe.api import to_json
from marketplace.fake_stripe.books import Books

PATH = "/webhooks/stripe"
TIMEOUT_S = 10
MAX_ATTEMPTS = 12  # about half an hour, since each wait is twice the last
BATCH = 50


def signature(body: bytes, secret: str, *, at: int | None = None) -> str:
    at = int(time.time()) if at is None else at
    return f"t={at},v1={hmac.new(secret.encode(), b'%d.%b' % (at, body), hashlib.sha256).hexdigest()}"


def send_due(books: Books, *, port: int, secret: str) -> None:
    with books.changing():
        query = "SELECT event, attempts FROM outbox WHERE due <= ? ORDER BY rowid LIMIT ?"
        rows = books.sql.execute(query, [books.now(), BATCH]).fetchall()
        due = [(books.get("event", event_id), attempts) for event_id, attempts in rows]
    for event, attempts in due:
        was_taken = _post(port, to_json(event).encode(), secret)  # with the books unlocked: the store will call back
        with books.changing():
            if was_taken or attempts + 1 >= MAX_ATTEMPTS:
                books.sql.execute("DELETE FROM outbox WHERE event = ?", [event["id"]])
            else:
                again = [attempts + 1, books.now() + 2**attempts, event["id"]]
                books.sql.execute("UPDATE outbox SET attempts = ?, due = ? WHERE event = ?", again)


def _post(port: int, body: bytes, secret: str) -> bool:
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)) as store:
            headers = {"Content-Type": "application/json", "Stripe-Signature": signature(body, secret)}
            store.request("POST", PATH, body, headers)
            return 200 <= store.getresponse().status < 300
    except (OSError, http.client.HTTPException):
        return False
