"""The journey in a real browser, on the real stack. Only the model's replies are scripted."""

import subprocess
import sys
import threading
import zipfile

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from agents_runtime.core.money import format_usd, parse_usd
from agents_runtime.testing.model_server import Answer
from tests.support.browser import is_accessible, launch, sign_up
from tests.support.teams import GOAL, TIP_PROGRAM, company_reply, verdict
from tests.support.waiting import PATIENCE_S


def engineer_pauses(pause, others=company_reply):
    return lambda request: (
        others(request) if "response_format" in request.body else Answer(company_reply(request), pause=pause)
    )


def test_from_signing_up_to_running_the_software(page, model, tmp_path):
    pause = threading.Event()
    reviews = iter([verdict("return", "<b>Say please.</b>")])
    model.script = engineer_pauses(
        pause, lambda request: ("Approve" in request.last and next(reviews, None)) or company_reply(request)
    )
    page.goto("/")
    assert is_accessible(page)
    page.get_by_role("link", name="Sign up").click()
    expect(page.get_by_text("play money")).to_be_visible()
    assert is_accessible(page)
    sign_up(page)
    page.get_by_role("link", name="Software company").click()
    page.get_by_label("What do you want built?").fill(GOAL)
    assert is_accessible(page)
    launch(page)

    for _ in ("live", "after a reload"):
        expect(page.locator("#working")).to_have_text("Engineer is working on: Write main.py")
        expect(page.locator(".reply strong").first).to_have_text("Product manager")
        expect(page.locator(".entry").last).to_contain_text("import argparse")
        expect(page.locator(".entry").last).not_to_contain_text("Tip:")  # not written yet
        expect(page.locator("#spent")).to_have_text(format_usd(200 * (len(model.requests) - 1)))
        expect(page.locator("[data-state=active]").last).to_contain_text("Write main.py")
        assert is_accessible(page)
        page.reload()
    expect(page.locator(".reply")).to_have_count(len(model.requests))
    pause.set()

    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    expect(page.locator(".review .badge")).to_have_text(["Returned", "Approved"])
    expect(page.locator(".review").first).to_contain_text("<b>Say please.</b>")
    expect(page.locator("#verdict .badge").first).to_have_text("Self-tested")
    expect(page.locator("#verdict .evidence")).to_contain_text("1 passed")
    expect(page.locator("#files a")).to_have_text(["README.md", "examples.json", "main.py", "test_main.py"])
    paid = 200 * len(model.requests)
    expect(page.locator("#balance")).to_have_text(f"{format_usd(10_000_000 - paid)} demo")
    assert is_accessible(page)

    page.get_by_role("link", name="main.py", exact=True).click()
    expect(page.locator(".source")).to_have_text(TIP_PROGRAM)
    assert is_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert subprocess.check_output([sys.executable, tmp_path / "main.py", "--bill", "80"], text=True) == "Tip: 12.00\n"

    page.get_by_role("link", name="Receipt").click()
    expect(page.locator("#charged")).to_have_text(format_usd(paid))
    assert sum(map(parse_usd, page.locator("#calls tbody td:last-child").all_inner_texts())) == paid
    expect(page.locator("#reviews tbody tr").first).to_contain_text("Reviewer")
    assert is_accessible(page)
    page.locator("#balance").click()
    expect(page.locator("#available")).to_have_text(format_usd(10_000_000 - paid))
    assert is_accessible(page)
    page.get_by_role("link", name="My runs").click()
    expect(page.get_by_role("row", name=GOAL)).to_contain_text("Succeeded Self-tested")
    assert is_accessible(page)


def test_stopping_a_run_and_continuing_it(page, model, store, customer):
    model.script = engineer_pauses(threading.Event())
    page.goto("/")
    page.get_by_label("What do you want built?").fill(GOAL)
    page.get_by_role("button", name="Next").click()
    page.locator("main").get_by_role("link", name="sign up").click()
    sign_up(page)
    launch(page, cap="50")
    expect(page.get_by_text("your wallet has $10.00 available")).to_be_visible()
    expect(page.get_by_label("What do you want built?")).to_have_value(GOAL)
    assert is_accessible(page)
    launch(page)
    expect(page.locator(".entry").last).to_contain_text("import argparse")

    cookie = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
    run_id = page.url.rsplit("/", 1)[1]
    with customer.watch(run_id, headers={**cookie, "Origin": store.url}) as socket:
        assert "run.started" in socket.recv(PATIENCE_S)
    with pytest.raises(InvalidStatus), customer.watch(run_id, headers={**cookie, "Origin": "http://127.0.0.1:1"}):
        pass

    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#outcome")).to_contain_text("went back to your wallet")
    expect(page.locator("#outcome .badge")).to_have_text("Stopped")
    asked = len(model.requests)
    assert "all of main.py" in model.requests[-1].last
    assert is_accessible(page)

    model.script = company_reply
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    expect(page.get_by_text("Reused, free")).to_have_count(asked - 1)
    expect(page.locator("#spent")).to_have_text(format_usd(200 * (len(model.requests) - asked)))


def test_the_page_reconnects_by_itself(page, model, store):
    pause = threading.Event()
    model.replies(Answer("print('first half, second half')", pause=pause))
    page.goto("/accounts/signup/?next=/teams/solo/launch")
    sign_up(page)
    page.get_by_label("What do you want built?").fill("A greeting")
    launch(page)
    expect(page.locator(".entry")).to_contain_text("first")
    store.child("web").kill()
    pause.set()
    expect(page.locator("#outcome")).to_contain_text("Succeeded")
    expect(page.locator(".reply pre")).to_have_text("print('first half, second half')")
