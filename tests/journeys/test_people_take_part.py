"""A guest plays a role, and the buyer pauses and steers, in real browsers on the real stack. Replies are scripted."""

import threading

from playwright.sync_api import expect

from agents_runtime.testing.model_server import Answer
from tests.support.browser import is_accessible, sign_up
from tests.support.waiting import until

TEAM = """
format: 1
name: duet
title: Scripted duet
roles:
  writer: {title: Writer, instructions: A closed prompt.}
  judge: {title: Judge, instructions: Another closed prompt.}
steps:
  - {id: first, role: writer, ask: first}
  - {id: second, role: writer, ask: second, review: {by: judge, ask: "Is it <b>good</b>?"}}
  - {id: go, role: writer, question: "Publish it?", kind: approve}
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_steer_reaches_the_next_call_of_a_run_that_never_pauses(customer, model):
    writing = threading.Event()
    model.script = lambda request: Answer("done", pause=writing)
    run_id = customer.launch(customer.save(TEAM[: TEAM.index(", review")] + "}"))
    until(lambda: model.requests)
    customer.post(f"runs/{run_id}/steer", json={"text": "In French"}).raise_for_status()
    writing.set()
    assert customer.result(run_id)["status"] == "succeeded"
    assert ["In French" in request.last for request in model.requests] == [False, True]


def test_a_guest_answers_from_their_inbox_and_the_buyer_pauses_and_steers(page, store, model):
    writing = threading.Event()
    model.script = lambda request: Answer("A scripted line", pause=writing)
    page.goto("/accounts/signup/")
    sign_up(page)
    with store.database() as database:
        (email,) = database.execute("SELECT email FROM accounts_user ORDER BY id DESC").fetchone()
    with store.customer(email) as buyer:
        run_id = buyer.launch(buyer.save(TEAM), people={"judge": "guest@example.com"})
        until(lambda: model.requests)
        page.goto(f"/runs/{run_id}")
        press(page, "Pause")
        expect(page.locator("#outcome")).to_contain_text("Paused")
        writing.set()
        until(lambda: buyer.read(f"runs/{run_id}")["status"] == "waiting")
        assert (len(model.requests), buyer.read(f"runs/{run_id}")["spent_micros"]) == (1, 200)

    page.get_by_label("Steer the team").fill("In French")
    press(page, "Tell the team")
    expect(page.locator("#activity")).to_contain_text("In French")
    press(page, "Resume")
    expect(page.locator("#outcome")).to_contain_text("has yet to accept")
    assert "In French" in model.requests[1].last
    assert is_accessible(page)

    guest = page.context.browser.new_page(base_url=store.url)
    guest.goto(page.get_by_label("Send this link").input_value())
    guest.get_by_role("link", name="Sign up").last.click()
    sign_up(guest)
    assert is_accessible(guest)
    press(guest, "Accept")
    expect(guest.locator("#inbox-link")).to_contain_text("1")
    expect(guest.locator("main")).to_contain_text("Is it <b>good</b>?")
    expect(guest.locator("main")).not_to_contain_text("closed prompt")
    assert is_accessible(guest)
    guest.get_by_role("radio", name="approve").check()
    guest.get_by_label("Reasons").fill("It scans.")
    press(guest, "Send answer")
    expect(guest.locator("main")).to_contain_text("Nothing waits for you")

    expect(page.locator("#outcome")).to_contain_text("Publish it?")
    press(page, "Approve")
    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    expect(page.locator("#activity")).to_contain_text("It scans.")
    assert len(model.requests) == 2
