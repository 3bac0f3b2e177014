"""A run of 10,000 events in Chromium, live and then opened afresh; and watchers that stop reading.

python -m benchmarks.long_run
"""

import socket
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

from benchmarks.stores import in_ms, throw_away
from marketplace.stack.doctor import find_chromium
from tests.support.browser import sign_up
from tests.support.store import Customer, Store
from tests.support.teams import team

CHAT = "- {{id: talk{0}, chat: {{members: [writer, critic], topic: '{{{{ goal }}}}', max_turns: 834}}}}"
STALLED, PADDING_EVENTS = 50, 200_000
LONGEST_MS = 600_000
_NOTE_FRAMES = """
window.gaps = [];
requestAnimationFrame(function frame(now) {
  if (window.last) gaps.push((now - last) / 1000);
  window.last = now;
  requestAnimationFrame(frame);
});
"""
_PAD = """
INSERT INTO runs_journalentry (run_id, seq, key, type, event, private)
SELECT id, last_seq + n, 'pad' || n, 'notice',
       json_build_object('type', 'notice', 'step', '', 'text', repeat('x', 500)), '{}'
FROM runs_run, generate_series(1, %s) n
"""


def frames(page: Page, when: str) -> None:
    gaps = page.evaluate("gaps.splice(0)")
    print(f"Between frames, {when}: {in_ms(gaps)}; the longest {max(gaps) * 1000:,.0f} ms.")


def in_the_browser(store: Store, page: Page) -> tuple[Customer, str]:
    page.goto("/accounts/signup/")
    customer = store.customer(sign_up(page))
    run_id = customer.launch(customer.save(team("\n".join(map(CHAT.format, range(3))))), cap_micros=5_000_000)
    page.add_init_script(_NOTE_FRAMES)
    for when in ("live", "opened afresh"):
        began = time.monotonic()
        page.goto(f"/runs/{run_id}")
        page.locator("#activity[data-ended]").wait_for(timeout=LONGEST_MS)
        frames(page, f"{when}, over {time.monotonic() - began:.1f} s")
    page.locator("#activity").hover()
    for _ in range(100):
        page.mouse.wheel(0, -600)
        page.wait_for_timeout(30)
    frames(page, "scrolling")
    with store.database() as database:
        print("Events and ending:", *database.execute("SELECT last_seq, status FROM runs_run").fetchone())
    return customer, run_id


def stalled_watchers(store: Store, customer: Customer, run_id: str) -> None:
    """The run is padded to over 100 MB, and each watcher asks for all of it and reads nothing."""
    with store.database() as database:
        database.execute(_PAD, [PADDING_EVENTS])
        database.execute("UPDATE runs_run SET last_seq = last_seq + %s", [PADDING_EVENTS])
    common = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {customer.token}\r\n"
    upgrade = (
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}=="
    )
    requests = {
        "websockets": f"GET /ws/runs/{run_id} {common}{upgrade}\r\n\r\n",
        "event streams": f"GET /api/v1/runs/{run_id}/events {common}Accept: text/event-stream\r\n\r\n",
    }
    for kind, request in requests.items():
        with ExitStack() as stack:
            before = store.child("web").memory_info().rss
            for _ in range(STALLED):
                watcher = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(store.url).port)))
                watcher.sendall(request.encode())
                assert watcher.recv(12)[9:] in (b"101", b"200")
            grown = []
            for _ in range(2):
                time.sleep(15)
                grown.append((store.child("web").memory_info().rss - before) / 1e6 / STALLED)
            print(f"{STALLED} stalled {kind}: {grown[0]:.2f} MB each after 15 s, and {grown[1]:.2f} after 30 s.")


def main() -> None:
    with throw_away(seconds_a_call=0) as store:
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
            watched = in_the_browser(store, browser.new_page(base_url=store.url))
        stalled_watchers(store, *watched)


if __name__ == "__main__":
    main()
