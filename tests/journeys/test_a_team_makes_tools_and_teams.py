"""The skill factory and the agent workshop, on the real stack. Replies are scripted."""

import re
import uuid

from playwright.sync_api import expect

from tests.support.browser import is_accessible
from tests.support.skills import FIRST_REQUEST, SECOND_REQUEST, VOWELS, factory_script, workshop_script

SMALLEST = {"size": "smallest"}


def test_a_tool_is_made_in_one_run_and_reused_by_the_next(store, page, customer, model):
    email = f"{uuid.uuid4().hex}@example.com"
    page.goto("/skills")
    page.get_by_role("link", name="Sign up").first.click()
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator("#balance")).to_be_visible()

    model.script = factory_script(VOWELS)
    with store.customer(email) as owner:
        made = owner.result(owner.launch("skill-factory", FIRST_REQUEST, inputs=SMALLEST))
        assert (made["status"], made["outputs"]["used"]["output"]) == ("succeeded", "5")
        model.requests.clear()
        reused = owner.result(owner.launch("skill-factory", SECOND_REQUEST, inputs=SMALLEST))
    assert (reused["status"], reused["outputs"]["reused"]["output"]) == ("succeeded", "4")
    assert not any("Write the Python function" in request.text for request in model.requests)
    stranger = customer.result(customer.launch("skill-factory", SECOND_REQUEST, inputs=SMALLEST))
    assert stranger["outputs"]["found"] == []

    page.goto("/skills")
    assert is_accessible(page)
    page.get_by_role("link", name="count_vowels(word: str)").click()
    expect(page.get_by_text("banana gives 3")).to_be_visible()
    page.get_by_text("Delete this skill").press("Enter")
    assert is_accessible(page)
    page.get_by_role("button", name="Delete count_vowels").press("Enter")
    expect(page.get_by_role("heading", name="No skills yet")).to_be_visible()


def test_a_description_becomes_a_draft_that_its_buyer_can_launch(customer, model):
    model.script = workshop_script
    run_id = customer.launch("agent-workshop", "A slogan team", inputs=SMALLEST, grants={"tools": ["save_team"]})
    built = customer.result(run_id)
    assert built["status"] == "succeeded"
    assert built["outputs"]["last"]["its_trial"]["files"] == {"result.md": "Kettlewren: boil in tune\n"}
    slug = re.search(r"/teams/(slogan-studio-\w+)", built["outputs"]["report"])[1]
    assert customer.result(customer.launch(slug, "A quiet drum"))["outputs"]["result"] == "Kettlewren: boil in tune"
