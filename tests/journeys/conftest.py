"""One real stack for all the journeys: PostgreSQL, Valkey, Celery, the web server and bubblewrap."""

import os
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from agents_runtime.testing.model_server import ModelServer
from marketplace.stack.doctor import find_chromium
from tests.support.browser import errors_of
from tests.support.commands import model_settings
from tests.support.store import Store
from tests.support.waiting import PATIENCE_S

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
CHEAP = [  # nobody sees the animations, or the browser's own toolbar
    "--force-prefers-reduced-motion",
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess",
]


@pytest.fixture(scope="session")
def shared_model():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def model(shared_model):
    shared_model.requests.clear()
    shared_model.replies()
    return shared_model


@pytest.fixture(scope="package")
def store(shared_model, tmp_path_factory):
    settings = {**model_settings(shared_model), "AGENTSTORE_LEASE_S": "8", "AGENTSTORE_DRAIN_S": "6"}
    running = Store(tmp_path_factory.mktemp("store"), **settings).start()
    yield running
    audit = running.command("audit")
    running.stop()
    assert audit.returncode == 0, audit.stdout + audit.stderr


@pytest.fixture
def customer(store):
    with store.customer(f"{uuid.uuid4().hex}@example.com") as client:
        yield client


@pytest.fixture(scope="module")
def chromium():
    """For one file only, since no test can run an event loop while Playwright has its own."""
    if not (program := find_chromium()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium. Run `./dev doctor` for the remedy.")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET + CHEAP) as browser,
    ):
        yield browser


@pytest.fixture
def page(store, chromium):
    errors = errors_of(page := chromium.new_page(base_url=store.url))
    yield page
    for context in chromium.contexts:
        context.close()
    assert errors == []
