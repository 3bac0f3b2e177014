import json

import httpx2
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.browser import NARROW, WIDE, Person, is_accessible
from tests.support.hosts import Host, Reply
from tests.support.teams import company_reply
from tests.support.waiting import until


def test_a_delivery_and_a_tick_start_runs_whose_ends_are_signed_mailed_and_logged(store, page, model):
    model.script = company_reply
    ada = Person(page.context.browser, store, WIDE)
    program = store.customer(ada.address)
    install = program.post("installs", json={"team": "solo", "cap_micros": 50_000}).json()["id"]
    with Host() as receiver:
        answers = iter([Reply(status=503)])
        receiver.routes["/news"] = lambda _: next(answers, Reply())
        (store.home / "tools.yaml").write_text(f"private_hosts: ['{receiver.address}']")
        ada.page.goto("/account/notifications")
        ada.page.get_by_role("textbox").fill(f"{receiver.url}/news")
        ada.press("Add the webhook")
        ada.fill("Password", "a long passphrase")
        ada.press("Continue")
        ada.sees("Copy the signing secret")
        secret = ada.page.locator("#new-secret").inner_text()

        ada.page.goto(f"/agents/{install}")
        ada.follow("Add an inbound URL")
        ada.fill("Name", "Tickets")
        ada.fill("Take from the body", "goal = ticket.title")
        ada.sees("without asking")
        ada.press("Add the trigger")
        address = ada.page.locator("#address").inner_text()
        delivery = {"json": {"ticket": {"title": "A tip calculator"}}, "headers": {"Webhook-Id": "41"}}
        (run,) = {httpx2.post(address, trust_env=False, **delivery).json()["run"] for _ in range(2)}
        assert program.result(run)["status"] == "succeeded"
        ada.sees("See the run", "used of $1.50 this month")

        until(lambda: len(receiver.received) == 2)
        first, again = receiver.received
        assert first.headers["webhook-id"] == again.headers["webhook-id"]
        news = Webhook(secret).verify(again.body, again.headers)
        assert (news["type"], news["data"]["run"]["id"]) == ("run.ended", run)
        ada.page.goto("/account/notifications")
        ada.follow(receiver.url)
        ada.sees("Attempt 1: answered 503", "Attempt 2: answered 200")
        ada.press("Delete")
        (store.home / "tools.yaml").unlink()
    until(lambda: any(f"/runs/{run}" in letter.read_text() for letter in (store.home / "mail").iterdir()))

    ada.page.goto(f"/agents/{install}")
    ada.follow("Add a schedule")
    for label, text in {"Name": "New year", "Schedule": "0 0 1 1 *", "Goal": "A calendar"}.items():
        ada.page.get_by_label(label, exact=True).fill(text)
    ada.press("Add the trigger")
    ada.sees("Next on 1 Jan")
    with store.database() as database:
        database.execute("UPDATE triggers_trigger SET next_at = now() WHERE name = 'New year'")
    ada.sees("See the run")
    assert is_accessible(ada.page, [NARROW])
    assert program.result(program.read("runs")["results"][0]["id"])["goal"] == "A calendar"

    logs = {name: (store.home / f"logs/{name}.log").read_text() for name in ("worker", "web")}
    lines = [json.loads(line) for line in logs["worker"].splitlines() if run in line]
    assert {line["run_id"] for line in lines} == {run}
    for hidden in (secret, program.token, address.rpartition("/")[2]):
        assert hidden not in "".join(logs.values())
    assert ada.errors == []


def test_the_apis_docs_are_served_from_the_store_itself(store, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/v1/docs")
    page.get_by_role("link", name="runs", exact=True).click()
    expect(page.locator("[data-path='/api/v1/runs']").first).to_be_visible()
    assert [url for url in fetched if not url.startswith((store.url, "data:"))] == []
