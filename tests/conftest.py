import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from agents_runtime.sandbox.bubblewrap import require_sandbox
from agents_runtime.testing.model_server import ModelServer
from marketplace.fake_stripe.books import Books
from marketplace.fake_stripe.server import serving
from marketplace.gateway.connection import FAKE_SETTING
from tests.support.stripe import Stripe

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ["AGENTSTORE_EMBEDDER"] = "off"  # also for the stores and commands that tests start
gc.set_threshold(50_000)  # at the default of 700, an eighth of the start-up goes on collecting


def pytest_collection_modifyitems(items):
    """The journeys are the longest files, so they go first, and short ones even out the processes at the end."""
    items.sort(key=lambda item: item.path.parent.name != "journeys")


def pytest_collection_finish(session):
    if session.items:
        require_sandbox()  # installs the tools on a new machine, outside any one test's time limit


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("AGENTSTORE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def model():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture(scope="session")
def stripe_server():
    with serving(Books()) as server:
        yield server


@pytest.fixture
def stripe(stripe_server, monkeypatch):
    """An empty fake Stripe, behind the real SDK. Without it, payments are off."""
    monkeypatch.setenv(FAKE_SETTING, stripe_server.address)
    return Stripe(stripe_server)
