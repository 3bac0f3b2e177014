"""The role-play teams and the three companies on the real stack. Only the model's replies are scripted."""

import io
import json
import zipfile

from playwright.sync_api import expect

from tests.support.browser import is_accessible, sign_in
from tests.support.companies import MARKUP, pdf, reply

SMALLEST = {"size": "smallest"}


def delivered(customer, team, **terms):
    run_id = customer.launch(team, cap_micros=500_000, **terms)
    result = customer.result(run_id)
    assert result["status"] == "succeeded", result
    return run_id, zipfile.ZipFile(io.BytesIO(customer.get(f"runs/{run_id}/archive").content))


def events(customer, run_id, kind):
    return [each for each in customer.read(f"runs/{run_id}/events")["results"] if each["type"] == kind]


def test_a_vague_idea_is_specified_planned_and_played_out(customer, model):
    model.script = reply
    run_id, files = delivered(customer, "role-play", inputs={**SMALLEST, "planning": "yes"})
    [ended] = events(customer, run_id, "milestone")
    assert (ended["name"], ended["data"]["reason"], ended["data"]["pairs"]) == ("conversation_ended", "done", 1)
    task, plan = json.loads(files.read("conversation.jsonl"))["task"].split("\n\n")
    assert (len(task.split()), plan) == (27, "Its parts:\n- Count\n- Plan")
    assert "# Baker instructs Analyst" in files.read("conversation.md").decode()


def test_a_data_set_is_exported_and_explored(page, store, model):
    model.script = lambda request: reply(
        request, task="Count the loaves." if "loaves" in request.last else MARKUP, done="Farmer" not in request.text
    )
    with sign_in(page, store, "curator@example.com") as customer:
        run_id, files = delivered(customer, "dataset-factory")
    assert [json.loads(line)["solution"] for line in files.read("pairs.jsonl").splitlines()] == ["Flour and heat."] * 12

    page.goto(f"/runs/{run_id}/documents")
    expect(page.locator(".document figure img")).to_have_count(1)
    page.get_by_role("link", name="Conversations", exact=True).click()
    expect(page.locator(".shares li")).to_have_text(["Done 6 50%", "Repetition 6 50%"])
    page.get_by_role("link", name="Repetition").click()
    page.get_by_label("Search the conversations").fill("cook onerror")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("2 of 12 conversations")
    page.get_by_text(MARKUP).first.click()
    expect(page.get_by_text("Flour and heat.").first).to_be_visible()
    assert is_accessible(page)


def test_a_game_is_programmed_drawn_and_played(customer, model, page, tmp_path):
    model.script = reply
    run_id, files = delivered(customer, "game-studio")
    assert [each["passed"] for each in events(customer, run_id, "check") if each["step"].endswith("played")] == [True]
    files.extractall(tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#score")).not_to_have_text("Score: 0")
    expect(page.get_by_role("heading")).to_have_text("Scripted <b>bee</b>")
    assert page.evaluate("[...document.images].map(each => each.naturalWidth)") == [100] * 3
    assert is_accessible(page)


def test_a_shop_opens_and_says_that_nothing_was_looked_up(customer, model, page, tmp_path):
    model.script = reply
    run_id, files = delivered(customer, "shop-launch", inputs=SMALLEST)
    assert [each["passed"] for each in events(customer, run_id, "check") if each["step"] == "tried"] == [True]
    assert "Nothing was looked up" in files.read("research.md").decode()
    files.extractall(tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_role("button", name=MARKUP).dblclick()
    expect(page.locator("#basket")).to_have_text(f"2 \N{MULTIPLICATION SIGN} {MARKUP}")
    expect(page.locator("#total")).to_have_text("Items: 2. Total: $25.00")
    assert page.locator("img, b").count() == 0
    assert is_accessible(page)


def test_a_paper_is_reviewed_and_without_one_nothing_is_spent(customer, model):
    wallet = customer.read("wallet")
    refused = customer.post("runs", json={"team": "paper-review", "goal": "Review it", "cap_micros": 500_000})
    assert "There is no paper to review" in refused.json()["error"]["message"]
    assert (customer.read("wallet"), model.requests) == (wallet, [])

    model.script = reply
    upload = customer.post("uploads", content=pdf("Rye keeps longer. " * 200)).json()["id"]
    _, files = delivered(customer, "paper-review", inputs=SMALLEST, upload=upload)
    assert ["Rye keeps longer." in request.last for request in model.requests] == [True, True, False]
    meta_review = files.read("meta-review.md").decode()
    assert ("Recommendation: major revision" in meta_review, "Only the beginning" in meta_review) == (True, True)
