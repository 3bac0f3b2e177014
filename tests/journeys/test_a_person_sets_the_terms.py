"""Checks, drafts, zips, questions, changes and forks, in a real browser on the real stack. Replies are scripted."""

import json
import threading
import uuid

import httpx2
import pytest
from playwright.sync_api import expect

from agents_runtime.testing.model_server import Answer
from agents_runtime.workspace.archive import MAX_ZIP_BYTES
from tests.support.browser import is_accessible, launch
from tests.support.orders import BRANCHING, CHANGER, CHOOSY, CURIOUS, branching_reply, prints, zipped
from tests.support.teams import team
from tests.support.waiting import PATIENCE_S, until


@pytest.fixture(scope="module")
def customer(store):
    """One person for all of these, with a token and a browser's session."""
    email = f"{uuid.uuid4().hex}@example.com"
    with httpx2.Client(base_url=store.url, trust_env=False, timeout=PATIENCE_S) as site:
        token = site.get("/accounts/signup/").cookies["agentstore_csrf"]
        site.post(
            "/accounts/signup/", data={"email": email, "password1": "a long passphrase", "csrfmiddlewaretoken": token}
        )
    with store.customer(email) as client:
        client.session = {"name": "agentstore_session", "value": site.cookies["agentstore_session"], "url": store.url}
        yield client


@pytest.fixture
def open_form(page, customer):
    def open_for(template):
        page.context.add_cookies([customer.session])
        page.goto(f"/teams/{customer.save(template)}/launch")
        page.get_by_label("What do you want built?").fill("Greet me")

    return open_for


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_drafting_checks_approving_one_and_getting_a_verified_delivery(page, open_form, model):
    pause = threading.Event()
    cases = [{"arguments": "Ann", "prints": "hullo"}, {"arguments": "Bob", "prints": "never approved"}]
    model.replies(Answer(json.dumps({"cases": cases}), pause=pause), prints("hello", "goodbye"))
    open_form(CHOOSY)
    page.get_by_label("Warm").check()
    page.get_by_text("Acceptance checks").click()
    expect(page.locator("#draft")).to_contain_text("costs at most $0.10")
    press(page, "Draft checks from my goal")
    expect(page.locator("#draft")).to_contain_text("Drafting")

    rows = page.get_by_role("group", name="Row")
    rows.first.get_by_label("Run this").fill("false")
    press(page, "Add a row")
    expect(rows.nth(1).get_by_label("Run this")).to_be_focused()
    page.keyboard.type("python main.py")
    rows.first.get_by_role("button", name="Remove").click()
    expect(rows).to_have_count(1)
    pause.set()
    expect(page.locator("#draft")).to_contain_text("drafted 2 checks for $0.0002")
    expect(rows.nth(1).get_by_label("Run this")).to_have_value("python main.py Ann")
    rows.nth(1).get_by_label("Expect that").fill("hello")
    rows.nth(1).get_by_label("Use this drafted check").check()
    launch(page)

    expect(rows.first).to_contain_text("“Expect that” is blank")
    assert is_accessible(page)
    rows.first.get_by_label("Expect that").fill("goodbye")
    page.get_by_label("Cap").press("Enter")
    expect(page.locator("#outcome")).to_contain_text("Verified")
    assert "Greet me in a warm tone" in model.requests[1].text
    assert "goodbye" not in model.requests[1].text


def test_starting_from_a_zip_and_then_asking_for_changes(page, open_form, model, tmp_path):
    def choose(data):
        path = tmp_path / f"{len(data)}.zip"
        path.write_bytes(data)
        page.get_by_label("Your project").set_input_files(path)

    model.replies(prints("hello"), prints("bye"), prints("bye"))
    open_form(CHANGER)
    page.get_by_text("Start from a zip").click()
    choose(zipped({"../main.py": ""}))
    expect(page.locator("#zip-errors")).to_contain_text("leads outside the project")
    choose(bytes(2 * MAX_ZIP_BYTES))
    expect(page.locator("#zip-errors")).to_contain_text("at most 20 MiB")
    choose(zipped({"app/notes.txt": "mine", "app/.git/pack": bytes(3_000_000)}, compression=0))
    expect(page.locator("#upload")).to_contain_text("Left out: .git")
    page.get_by_text("Acceptance checks").click()
    press(page, "Add a command")
    page.get_by_label("Command that must").fill("python main.py | grep -q hello")
    assert is_accessible(page)
    launch(page)
    expect(page.locator("#outcome")).to_contain_text("Verified")
    assert "notes.txt=mine" in model.requests[0].text

    page.get_by_role("link", name="Ask for a change").click()
    page.get_by_label("What should change?").fill("Say bye instead")
    expect(page.get_by_text("your 1 earlier check must still pass")).to_be_visible()
    assert is_accessible(page)
    press(page, "Start the change")
    expect(page.locator("#outcome")).to_contain_text("Acceptance failed")
    assert all(text in model.requests[1].text for text in ("Greet me", "print('hello')", "notes.txt=mine"))

    page.get_by_role("link", name="Try again").click()
    expect(page.get_by_label("What should change?")).to_have_value("Say bye instead")
    page.get_by_label("meant to alter").check()
    press(page, "Start the change")
    expect(page.locator("#outcome")).to_contain_text("Succeeded")


def test_forking_a_parallel_step_and_paying_only_for_what_it_changes(page, open_form, model):
    model.script = branching_reply
    open_form(BRANCHING)
    launch(page)
    expect(page.locator("#outcome")).to_contain_text("You paid $0.001,")
    page.get_by_role("link", name="Fork from a step").click()
    page.get_by_label("What should it do differently?").fill("LOUDER")
    page.get_by_label("Step", exact=True).select_option("both/left")
    expect(page.locator("#replies pre")).to_have_text("left")
    assert is_accessible(page)
    press(page, "Start the fork")
    expect(page.locator("#outcome")).to_contain_text("You paid $0.0004,")
    assert [request.last.split()[0] for request in model.requests[5:]] == ["left", "sum"]
    page.goto(f"{page.url}/files/sum.txt")
    expect(page.locator("main")).to_contain_text("sum LOUDER")


def test_answering_a_question(page, open_form, model):
    model.script = lambda request: "done"
    open_form(CURIOUS)
    page.get_by_label("may ask me questions").check()
    launch(page)
    expect(page.locator("#outcome")).to_contain_text("Which <b>colour</b>?")
    assert is_accessible(page)
    page.get_by_label("Your answer").fill("blue")
    press(page, "Send answer")
    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    assert [request.last.split("\n")[0] for request in model.requests] == ["think", "paint it blue"]


def launch_asking(customer, template):
    order = {"team": customer.save(template), "goal": "a goal", "cap_micros": 50_000, "ask": True}
    return customer.post("runs", json=order).json()["id"]


def test_a_waiting_run_outlives_its_worker_and_goes_on_when_its_time_is_up(store, customer, model):
    model.script = lambda request: "done"
    run_id = launch_asking(customer, CURIOUS)
    until(lambda: customer.read(f"runs/{run_id}")["status"] == "waiting")
    store.child("worker").kill()
    with store.database() as database:
        database.execute("UPDATE runs_run SET waiting_until = now() WHERE id = %s", [run_id])
    assert customer.result(run_id)["spent_micros"] == 400
    assert "paint it as you like" in model.requests[-1].text


def test_a_question_is_answered_while_another_branch_is_still_writing(customer, model):
    busy = team("""
        - id: both
          parallel:
            - {id: slow, role: writer, ask: slow}
            - id: asking
              steps:
                - {id: quick, role: writer, ask: quick}
                - {id: colour, role: critic, question: "Which?"}
    """)
    began, pause = threading.Event(), threading.Event()

    def script(request):
        if request.last == "quick":
            return Answer("done", pause=began)
        began.set()
        return Answer("done", pause=pause)

    model.script = script
    run_id = launch_asking(customer, busy)
    question = until(lambda: customer.read(f"runs/{run_id}")["question"])
    answered = customer.post(f"runs/{run_id}/answer", json={"step": question["step"], "text": "blue"}).json()
    assert (answered["status"], answered["question"]) == ("running", None)
    pause.set()
    assert (customer.result(run_id)["outputs"]["colour"], len(model.requests)) == ("blue", 2)


def test_only_the_upload_route_takes_a_large_body(customer):
    large = zipped({"big.bin": bytes(3_000_000)}, compression=0)
    assert customer.post("uploads", content=large).json()["files"]["big.bin"]["size"] == 3_000_000
    assert customer.post("runs", content=large).status_code == 413
