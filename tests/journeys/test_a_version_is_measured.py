"""From "Measure this version" to the chart and the leaderboard, and a draft improved. Only the model is scripted."""

import re

from playwright.sync_api import expect

from tests.support import improving
from tests.support.browser import WIDE, Person, is_accessible
from tests.support.suites import CANARY, TEAM, as_human_eval, solution

PUBLISHED = f"{TEAM}title: Careful coder\nsummary: Writes one function.\ncategory: software\nlicence: MIT\n"


def test_a_score_reaches_the_listing_and_the_leaderboard(page, store, model, tmp_path):
    (tmp_path / "times.jsonl").write_bytes(as_human_eval((2, 3)))
    suite = re.search(r"/suites/([\w-]+)", store.command("add-suite", str(tmp_path / "times.jsonl")).stdout)[1]
    creator, moderator = (Person(page.context.browser, store, WIDE) for _ in range(2))
    store.customer(moderator.address, "0", "--operator").close()
    model.script = right_about_three_only_for_the_team
    with store.customer(creator.address, "0") as program:
        slug = program.save(PUBLISHED)

    creator.page.goto(f"/teams/{slug}")
    creator.sees("This version has no score yet")
    creator.follow("Measure this version")
    creator.page.get_by_label("Suite", exact=True).select_option(suite)
    creator.sees("A case of HumanEval costs at most")
    creator.fill("Cap", "5")
    creator.press("Start measuring")
    creator.sees("Finished", "6 of 6 scored")
    creator.follow("See the score")
    chart = creator.page.get_by_role("region", name="Scores")
    expect(chart.get_by_role("img")).to_have_count(3)
    expect(chart.locator("figure strong")).to_have_text(["Careful coder", "2 of 2", "1 of 2", "1 of 2"])
    creator.sees("Against Solo: 1 gained and 0 lost")
    assert not any(CANARY in request.text for request in model.requests)

    submit(creator, slug)
    moderator.approve("Careful coder, version 1", "You write functions")
    page.goto(f"/teams/{slug}")
    expect(page.get_by_role("region", name="Scores").get_by_role("img", name="Passed 100%")).to_be_visible()
    page.get_by_role("link", name="Leaderboard of HumanEval").click()
    expect(page.get_by_role("img", name="Success against cost")).to_contain_text("Careful coder passes 100%")
    first, *tied = page.get_by_role("rowheader").get_by_role("link").all_inner_texts()
    assert (first, sorted(tied), is_accessible(page)) == ("Careful coder", ["Retry", "Solo"], True)
    page.get_by_role("link", name="2 of 2").click()
    page.locator("a[href^='/measured/']").first.click()
    expect(page.get_by_role("main")).to_contain_text("Case Own/2 of HumanEval: passed")
    assert creator.errors == []


def right_about_three_only_for_the_team(request):
    if "times_2" in request.text or "You write functions" in request.text:
        return solution(int(re.search(r"times_(\d)", request.text)[1]))
    return "def times_3(n):\n    return n + 2"  # which passes the visible example


def submit(creator, slug):
    creator.page.goto("/account/profile")
    creator.fill("Name", "Measured works")
    creator.fill("Handle", "measured-works")
    creator.page.get_by_label("Handle").press("Enter")
    creator.sees("Your profile is saved")
    creator.page.goto(f"/studio/teams/{slug}")
    creator.press("Submit version 1 as public")
    creator.sees("In review")


def test_a_draft_is_improved_and_the_better_one_opens_in_the_studio(page, store, model, tmp_path):
    (tmp_path / "sums.yaml").write_text(f"# YAML\n{improving.suite_text(8)}")
    creator, model.script = Person(page.context.browser, store, WIDE), improving.coached()
    creator.page.goto("/suites/new")
    creator.page.get_by_label("Suite file").set_input_files(tmp_path / "sums.yaml")
    creator.press("Add the suite")
    creator.sees("What a team is asked")
    suite = creator.page.url.rpartition("/")[2]

    creator.follow("Studio")
    creator.press("New team")
    creator.page.get_by_role("tab", name="YAML").click()
    creator.page.get_by_role("textbox", name="Team file").press("Control+A")
    creator.page.keyboard.insert_text(improving.TEAM)
    creator.follow("Improve", exact=True)
    creator.page.get_by_label("Suite", exact=True).select_option(suite)
    creator.sees("It tunes on 2 cases and holds out 6")
    creator.page.get_by_label("Cap", exact=True).fill("0.20")
    creator.press("Start")
    creator.sees("6 gained and 0 lost", improving.TRICK)
    creator.press("Open as a draft")
    creator.page.get_by_role("tab", name="YAML").click()
    expect(creator.page.get_by_role("textbox", name="Team file")).to_contain_text(improving.TRICK)
    assert creator.errors == []
