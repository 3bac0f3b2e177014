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


AGENCY = """
format: 1
name: agency
title: Scripted agency
roles:
  writer: {title: Writer, instructions: You write.}
  judge: {title: Judge, instructions: You judge.}
steps:
  - {id: program, title: Have it written, hire: {team: solo, cap: 0.02, into: app}}
  - {id: opinion, role: writer, question: "Is {{ program.files[0] }} any good?", to: judge, wage: 0.01}
"""


def test_a_team_hires_another_and_pays_a_guest_and_stop_reaches_the_hire(page, store, model):
    writing = threading.Event()
    model.script = lambda request: Answer("```python\nprint(42)\n```", pause=writing)
    page.goto("/accounts/signup/")
    with store.customer(sign_up(page), "0") as buyer:
        stopped = buyer.launch(buyer.save(AGENCY), people={"judge": "guest@example.com"})
        page.goto(f"/runs/{stopped}")
        expect(page.locator("#hires")).to_contain_text("Engineer is working on: Write the program")
        assert is_accessible(page)
        press(page, "Stop")
        first = buyer.result(stopped)
        assert [each["status"] for each in (first, *first["hires"])] == ["stopped", "stopped"]

        writing.set()
        run_id = buyer.post(f"runs/{stopped}/continue", json={"cap_micros": 50_000}).json()["id"]
        page.goto(f"/runs/{run_id}")
        guest = page.context.browser.new_page(base_url=store.url)
        guest.goto(page.get_by_label("Send this link").input_value())
        guest.get_by_role("link", name="Sign up").last.click()
        sign_up(guest)
        press(guest, "Accept")
        expect(guest.locator("main")).to_contain_text("You earn $0.008 of play money for answering")
        guest.get_by_label("Your answer").fill("It is.")
        press(guest, "Send answer")

        expect(page.locator("#bill")).to_contain_text("$0.0102")
        expect(page.locator("#spent")).to_have_text("$0.0102")
        result = buyer.result(run_id)
        assert (result["status"], list(result["files"])) == ("succeeded", ["app/main.py"])
        assert [each["continues"] for each in result["hires"]] == [first["hires"][0]["id"]]
        left = 10_000_000 - first["spent_micros"] - 10_200
        assert buyer.read("wallet").items() >= {"available_micros": left, "held_micros": 0}.items()
