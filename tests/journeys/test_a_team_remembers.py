"""Memory on the real stack. Only the model's replies are scripted."""

import uuid

from playwright.sync_api import expect

from tests.support.browser import is_accessible
from tests.support.memory import GARDENER, LESSON, gardener_reply


def test_a_team_learns_in_one_run_recalls_in_the_next_and_forgets_when_told(page, model, store):
    model.script, email = gardener_reply, f"{uuid.uuid4().hex}@example.com"
    page.goto("/accounts/signup/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_role("button", name="Create account").click()
    expect(page.locator("#balance")).to_be_visible()
    with store.customer(email) as customer:
        team = customer.save(GARDENER)

        def known(goal):
            return [each["text"] for each in customer.result(customer.launch(team, goal))["outputs"]["known"]]

        assert known("My ferns droop") == []
        assert known("I bought a fern") == [LESSON]
        assert LESSON in model.requests[2].last

        page.goto("/memories")
        assert is_accessible(page)
        page.get_by_role("link", name="Scripted gardener").click()
        expect(page.locator("#memories li")).to_have_count(4)
        expect(page.get_by_text("I advised: Scripted <b>advice</b>.")).to_be_visible()
        assert is_accessible(page)
        page.get_by_label("Search these memories").fill("watering")
        page.keyboard.press("Enter")
        expect(page.locator("#memories li")).to_have_count(1)
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(page.get_by_text("No memory has those words")).to_be_visible()
        assert known("One more fern") == []

    page.reload()
    page.get_by_text("Delete all of this team's memories").click()
    page.get_by_role("button", name="Delete all 5").click()
    expect(page.get_by_text("No team remembers anything")).to_be_visible()
