"""Creator, moderator, buyer, review, new version and update, in browsers. Only the model is scripted."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import NARROW, WIDE, Person, launch

FIRST = """\
format: 1
name: toastmaster
title: Toastmaster {width}
summary: Writes a wedding speech <b>in your words</b>.
category: writing
licence: MIT
prompts: closed
inputs:
  minutes: {{type: integer, title: Minutes, default: 3, min: 1, max: 10}}
roles:
  writer: {{instructions: Open with the secret ingredient.}}
steps:
  - {{id: speech, role: writer, ask: "{{{{ minutes }}}} minutes on {{{{ goal }}}}", writes: speech.md}}
"""
ADDED = "optional_tools: [fetch]\nhosts: [quotes.example]\n"


@pytest.mark.parametrize("look", [WIDE, NARROW], ids=["wide", "375 px"])
def test_from_an_empty_studio_to_an_updated_install(page, store, model, look):
    creator, moderator, buyer = people = [Person(page.context.browser, store, look) for _ in range(3)]
    store.customer(moderator.address, "0", "--operator").close()
    title, text = f"Toastmaster {look[1]}", FIRST.format(width=look[1])
    model.script = lambda request: "Raise your glasses."

    creator.follow("Studio")
    creator.press("New team")
    type_and_publish(creator, text)
    creator.follow("Make your profile")
    creator.fill("Name", "Ada's speeches")
    creator.fill("Handle", f"ada-{look[1]}")
    creator.press("Save and continue")
    creator.page.get_by_label("Public", exact=True).check()
    creator.sees("a model can still echo them")
    creator.press("Publish")
    creator.sees("In review")

    buyer.page.goto(f"/teams?q=toastmaster+{look[1]}")
    expect(buyer.page.get_by_role("link", name=title)).to_have_count(0)
    moderator.approve(f"{title}, version 1", "secret ingredient")

    find_install_and_run(buyer, title, model)
    buyer.follow(title)
    buyer.follow("Review this team")
    buyer.page.get_by_label("4 stars").check()
    buyer.fill("What should others know?", "The guests <i>wept</i>.")
    buyer.press("Publish review")
    buyer.sees("The guests <i>wept</i>.")

    creator.page.goto(buyer.page.url)
    creator.follow("Reply")
    creator.fill("Your reply", "Quotations are next.")
    creator.press("Publish reply")
    creator.follow("Studio")
    creator.follow("Dashboard")
    creator.sees(title)
    expect(creator.page.get_by_role("main")).not_to_contain_text("my sister")

    creator.follow("Studio")
    creator.follow(title)
    type_and_publish(creator, text + ADDED)
    creator.fill("What changed", "It can look up quotations.")
    creator.press("Publish")
    creator.sees("In review")
    moderator.approve(f"{title}, version 2", "hosts: [quotes.example]")

    update(buyer)
    assert [person.errors for person in people] == [[], [], []]


def type_and_publish(creator, text):
    creator.page.get_by_role("tab", name="YAML").click()
    awaited = "performance.getEntriesByType('resource').filter(each => each.renderBlockingStatus === 'blocking')"
    assert any("/studio." in name for name in creator.page.evaluate(f"{awaited}.map(each => each.name)"))
    creator.page.get_by_role("textbox", name="Team file").press("Control+A")
    creator.page.keyboard.insert_text(text)
    expect(creator.page.locator("#diagram .stage-name")).to_have_text(["Speech"])
    creator.follow("Publish")
    creator.page.wait_for_url("**/publish")


def find_install_and_run(buyer, title, model):
    buyer.follow("Teams", exact=True)
    buyer.fill("Search teams", "weding speach")
    buyer.press("Search")
    buyer.sees(title)
    buyer.follow(title)
    buyer.sees("<b>in your words</b>", "Ada's speeches", "No estimate yet")
    assert "secret ingredient" not in buyer.page.content()

    buyer.follow("Install", exact=True)
    buyer.fill("Minutes", "7")
    buyer.fill("Default cap", "0.05")
    buyer.sees("It stays on version 1")
    buyer.press("Install")
    buyer.sees("Version 1", "Cap $0.05")
    buyer.follow("Launch")
    expect(buyer.page.get_by_label("Cap", exact=True)).to_have_value("0.05")
    buyer.page.locator("#goal").fill("my sister")
    buyer.sees("The most this run can cost")
    launch(buyer.page, cap="0.05")
    expect(buyer.page.locator("#outcome")).to_contain_text("Succeeded")
    assert model.requests[-1].last.startswith("7 minutes on my sister")


def update(buyer):
    buyer.follow("My agents")
    buyer.follow("See version 2")
    buyer.sees("It can look up quotations.", "Use the tool fetch", "Reach quotes.example")
    assert "secret ingredient" not in buyer.page.content()
    buyer.page.get_by_label("Use the tool fetch").check()
    buyer.press("Update to version 2")
    buyer.sees("is now on version 2")
    buyer.follow("Launch")
    expect(buyer.page.get_by_label("Minutes")).to_have_value("7")
    expect(buyer.page.locator("[name=grant][value=fetch]")).to_be_checked()
    expect(buyer.page.get_by_label("quotes.example")).not_to_be_checked()
