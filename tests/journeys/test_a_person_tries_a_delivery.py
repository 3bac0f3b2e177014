"""The Try it tab in a real browser, on the real stack. The model's replies are scripted: they are prepared files."""

import json
import socket
import uuid
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.browser import is_accessible
from tests.support.deliveries import delivery
from tests.support.store import Customer
from tests.support.teams import team
from tests.support.waiting import until

ADDER = {
    "main.py": "import sys\n\nname = input()\nprint(f'{name}: {sum(map(int, sys.argv[1:]))}')\n",
    "examples.json": json.dumps({"examples": [{"command": "python main.py 4 6", "stdin": "Sum"}]}),
}
MODULE_PAGE = {
    "index.html": '<!doctype html><title>A</title><h1></h1><script type="module" src="lib/app.mjs"></script>',
    "lib/app.mjs": 'document.querySelector("h1").textContent = `Best: ${localStorage.getItem("best")}`;',
}
BROKEN_SERVER = {"server.py": "import sqlite3\n\nsqlite3.connect(':memory:').execute('SELECT * FROM contacts')\n"}


@pytest.fixture(scope="module")
def account():
    """One person for all these journeys, who gets an API token after signing up."""
    return {"email": f"{uuid.uuid4().hex}@example.com"}


def sign_in(page, account, address):
    is_new = "token" not in account
    page.goto(f"{address}/accounts/{'signup' if is_new else 'login'}/")
    page.get_by_label("Email").fill(account["email"])
    page.get_by_label("Password").fill("a long passphrase")
    page.get_by_label("Password").press("Enter")
    expect(page.locator("#balance")).to_be_visible()


@pytest.fixture
def try_scripted(page, store, model, account):
    """Has a scripted team deliver these files, and opens the run's Try it tab."""

    def deliver(files):
        if not page.context.cookies(store.url):
            sign_in(page, account, store.url)
        if "token" not in account:
            account["token"] = store.customer(account["email"]).token
        model.replies(*(f"```\n{text.rstrip()}\n```" for text in files.values()))
        steps = (f"- {{id: file{n}, role: writer, ask: Write., writes: {path}}}\n" for n, path in enumerate(files))
        with Customer(store.url, account["token"]) as customer:
            slug = customer.save(team("".join(steps), name=f"scripted-{uuid.uuid4().hex[:8]}"))
            run_id = customer.launch(slug, goal="Scripted: deliver the prepared files")
            customer.result(run_id)
        page.goto(f"/runs/{run_id}")
        page.get_by_role("navigation", name="This run").get_by_role("link", name="Try it").click()
        page.wait_for_url("**/try")
        return page.frame_locator("#preview")

    return deliver


def in_a_new_tab(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open in a new tab").click()
    return opened.value


def succeeds(frame, promise):
    return frame.evaluate(f"{promise}.then(() => true, () => false)")


def sandboxed_servers(store):
    def is_server(process):
        try:
            return process.cmdline() == ["python", "server.py"]
        except psutil.Error:
            return False

    return list(filter(is_server, store.child("web").children(recursive=True)))


def test_playing_a_scripted_2048(page, try_scripted):
    page.context.add_init_script("Math.random = () => 0")  # each new tile is a 2, in the first empty cell
    game = try_scripted(delivery("2048"))
    expect(game.locator(".tile")).to_have_text(["2", "2", *[""] * 14])
    game.locator("#board").click()
    page.keyboard.press("ArrowLeft")
    expect(game.locator(".tile")).to_have_text(["4", "2", *[""] * 14])
    expect(game.locator("#score")).to_have_text("4")
    for key in ("ArrowDown", "ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
    expect(game.locator(".tile")).to_have_text(["2", "2", "4", "4", *[""] * 12])
    page.keyboard.press("ArrowLeft")
    expect(game.locator(".tile")).to_have_text(["4", "8", "2", *[""] * 13])
    expect(game.locator("#score")).to_have_text("20")

    page.reload()
    expect(game.locator("#score")).to_have_text("0")
    expect(game.locator("#best")).to_have_text("20")
    assert page.frames[1].evaluate("[document.compatMode, {...localStorage}]") == ["CSS1Compat", {"best": "20"}]
    assert is_accessible(page)
    alone = in_a_new_tab(page)
    expect(alone.locator(".tile")).to_have_count(16)
    assert alone.evaluate("[window.opener, document.referrer]") == [None, ""]
    alone.close()

    expect(try_scripted(MODULE_PAGE).get_by_role("heading")).to_have_text("Best: null")


def test_the_store_is_out_of_a_scripted_pages_reach(page, store, model, account, try_scripted):
    try_scripted(MODULE_PAGE)
    url, run_id = page.locator("#preview").get_attribute("src"), page.url.split("/")[-2]
    alone = in_a_new_tab(page)
    expect(alone.get_by_role("heading")).to_have_text("Best: null")
    sign_in(page, account, store.url.replace("127.0.0.1", "localhost"))
    for name in ("127.0.0.1", "localhost"):
        address = store.url.replace("127.0.0.1", name)
        page.goto(f"{address}/runs/{run_id}/try")
        framed = page.frames[1]
        for preview in (framed, alone):
            assert succeeds(preview, "fetch('/lib/app.mjs')")
            assert not succeeds(preview, f"fetch('{address}/healthz', {{mode: 'no-cors'}})")
            assert not succeeds(preview, f"fetch('{model.url}', {{mode: 'no-cors'}})")  # another port of this machine
            assert not succeeds(preview, "navigator.serviceWorker.register('/lib/app.mjs')")
            assert preview.evaluate(f"[document.cookie, window.open('{address}')]") == ["", None]
            assert preview.evaluate("fetch('/wallet').then((answer) => answer.status)") == 404
            preview.evaluate(f"document.cookie = 'tossed=1; Domain={name}'")
        assert "tossed" not in page.evaluate("document.cookie")
        assert not succeeds(framed, "(async () => parent.document.title)()")
        with page.expect_console_message(lambda message: "frame-src" in message.text):
            framed.evaluate(f"location.href = '{model.url}'")

    ours, options = urlsplit(store.url), {"additional_headers": {"Authorization": f"Bearer {account['token']}"}}
    with connect(f"ws://{ours.netloc}/ws/runs/{run_id}", proxy=None, **options) as feed:
        assert "run.started" in feed.recv()
    with socket.create_connection((ours.hostname, ours.port)) as plain, pytest.raises(InvalidStatus):
        connect(f"ws://{urlsplit(url).netloc}/ws/runs/{run_id}", sock=plain, **options).__enter__()


def test_adding_a_contact_to_a_scripted_crm(page, store, try_scripted):
    crm = try_scripted(delivery("crm"))
    crm.get_by_label("Name").fill("Ada Løvelace")
    crm.get_by_label("Email").fill("ada@example.com")
    crm.get_by_role("button", name="Add contact").click()
    expect(crm.get_by_role("listitem")).to_contain_text("Ada Løvelace, ada@example.com")
    expect(crm.get_by_role("status")).to_have_text("Last added: Ada Løvelace")  # from its cookie, after a redirect
    expect(page.locator("#server-state .badge")).to_have_text("Running")
    expect(page.locator("#server-output")).to_contain_text('"POST /add HTTP/1.1" 303')
    page.reload()
    expect(crm.get_by_role("listitem")).to_have_count(1)
    assert is_accessible(page)

    page.get_by_role("button", name="Restart").click()
    expect(page.locator("#server-output")).not_to_contain_text("POST")
    expect(crm.get_by_role("heading")).to_have_text("Contacts")
    expect(crm.get_by_role("listitem")).to_have_count(0)

    expect(try_scripted(BROKEN_SERVER).get_by_role("heading")).to_have_text("The server has stopped")
    expect(page.locator("#server-state")).to_contain_text("It exited with status 1.")
    expect(page.locator("#server-output")).to_contain_text("no such table: contacts")

    page.goto("about:blank")
    [server] = sandboxed_servers(store)
    store.child("web").terminate()
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    until(store.is_healthy)


def test_trying_a_scripted_command(page, try_scripted):
    try_scripted(ADDER)
    expect(page.get_by_label("Arguments")).to_have_value("4 6")
    page.get_by_label("Arguments").press("Enter")
    expect(page.locator("#stdout")).to_have_text("Sum: 10")
    expect(page.locator("#result .badge")).to_have_text("Exit status 0")
    page.get_by_label("Standard input").fill("")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#result .badge")).to_have_text("Exit status 1")
    expect(page.locator("#result")).to_contain_text("It asked for more input than it was given")
    assert is_accessible(page)
