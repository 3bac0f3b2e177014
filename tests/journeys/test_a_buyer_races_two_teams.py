"""From a listing to a winner, on the real stack. Only the model is scripted."""

import threading

from playwright.sync_api import expect

from agents_runtime.testing.model_server import Answer
from tests.support.browser import is_accessible, sign_up
from tests.support.teams import team

STEPS = """
- {id: plan, role: critic, ask: "plan: {{ goal }}"}
- {id: code, role: writer, ask: "NAME: {{ goal }}", writes: main.py}
"""


def test_the_page_follows_both_runs_and_names_the_winner(page, store, model):
    go_on = threading.Event()
    model.script = lambda request: Answer("print(42)", pause=go_on) if "careful:" in request.text else "print(41)"
    page.goto("/accounts/signup/")
    with store.customer(sign_up(page), "0") as program:
        hasty, _ = (program.save(team(STEPS.replace("NAME", name), name)) for name in ("hasty", "careful"))

    page.goto(f"/teams/{hasty}")
    page.get_by_role("link", name="Race it against another team").click()
    page.get_by_label("Search teams").fill("careful")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Choose careful").click()
    page.get_by_label("What do you want built?").fill("Write main.py, which prints six times seven.")
    page.get_by_label("Run this").fill("python main.py")
    page.get_by_label("Expect that").fill("42")
    page.get_by_role("region", name="careful").get_by_label("Cap").fill("9.75")
    page.get_by_role("button", name="Start the race").click()
    expect(page.get_by_role("main")).to_contain_text("The two caps come to $10.25")
    assert is_accessible(page)
    page.get_by_role("region", name="careful").get_by_label("Cap").fill("0.25")
    page.get_by_role("button", name="Start the race").click()

    try:
        expect(page.locator("#result")).to_contain_text("hasty failed your checks. careful has not finished.")
        expect(page.get_by_role("region", name="careful").get_by_role("listitem")).to_have_text(
            ["Plan Done", "Code Under way"]
        )
    finally:
        go_on.set()
    expect(page.locator("#result")).to_contain_text("careful wins")
    expect(page.locator("#balance")).to_have_text("$9.9992 demo")
    expect(page.locator("#race-poll")).to_have_count(0)
    assert is_accessible(page)
