import json
import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser import is_accessible
from tests.support.hosts import Host, Reply
from tests.support.waiting import until

KEY = "sk-journey-0123456789"
ORDERS = """
format: 1
name: orders
tools: [http]
hosts: [127.0.0.1]
roles: {clerk: {instructions: You confirm orders.}}
steps:
  - {id: order, use: http, arguments: {method: POST, url: "{{ goal }}", body: '{"item": "tea"}'}}
  - {id: confirm, role: clerk, ask: "Confirm this: {{ order.output }}"}
"""


@pytest.fixture
def shop(store):
    with Host() as host:
        host.routes["/orders"] = lambda sent: Reply({"id": 7, "signed_in_with": sent.headers["authorization"]}, 201)
        (store.home / "tools.yaml").write_text(f"private_hosts: ['{host.address}']")
        yield host
        (store.home / "tools.yaml").unlink()


def test_an_approved_post_arrives_once_with_the_secret_that_was_saved_on_the_page(store, page, model, shop):
    email = f"{uuid.uuid4().hex}@example.com"
    page.goto("/accounts/signup/?next=/secrets")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_text("You keep no secrets yet")).to_be_visible()
    page.get_by_label("Host").fill("127.0.0.1")
    page.get_by_label("Value").fill("Bearer a-mistyped-key")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Replace Authorization for 127.0.0.1").click()
    expect(page.get_by_label("Value")).to_be_focused()
    page.keyboard.type(f"Bearer {KEY}\n")
    expect(page.get_by_text("Replaced Authorization for 127.0.0.1.")).to_be_visible()
    assert is_accessible(page)

    model.replies("Order 7 is placed.")
    with store.customer(email) as buyer:
        grants = {"tools": ["http"], "hosts": ["127.0.0.1"]}
        run_id = buyer.launch(buyer.save(ORDERS), goal=f"{shop.url}/orders", grants=grants)
        question = until(lambda: buyer.read(f"runs/{run_id}")["question"])
        assert (f"{shop.url}/orders" in question["text"], shop.received) == (True, [])
        for _ in range(2):
            buyer.post(f"runs/{run_id}/answer", json={"step": question["step"], "text": "approve"}).raise_for_status()
        result = buyer.result(run_id)

    [sent] = shop.received
    assert (sent.method, sent.headers["authorization"]) == ("POST", f"Bearer {KEY}")
    assert (result["status"], json.loads(sent.body)) == ("succeeded", {"item": "tea"})
    assert '"signed_in_with": "[secret]"' in model.requests[0].text
    with store.database() as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        stored = str([database.execute(f'SELECT t::text FROM "{table}" t').fetchall() for (table,) in tables])
    logs = "".join(log.read_text(errors="replace") for log in [store.output, *(store.home / "logs").iterdir()])
    assert "signed_in_with" in stored
    assert KEY not in f"{stored} {logs} {model.requests} {page.content()}"
