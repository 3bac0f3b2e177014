"""One real stack for all the journeys: PostgreSQL, Valkey, Celery, the web server and bubblewrap."""

import uuid

import pytest

from agents_runtime.testing.model_server import ModelServer
from tests.support.commands import model_settings
from tests.support.store import Store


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


@pytest.fixture(scope="session")
def store(shared_model, tmp_path_factory):
    running = Store(tmp_path_factory.mktemp("store"), **model_settings(shared_model), AGENTSTORE_LEASE_S="8").start()
    yield running
    audit = running.command("audit")
    running.stop()
    assert audit.returncode == 0, audit.stdout + audit.stderr


@pytest.fixture
def customer(store):
    with store.customer(f"{uuid.uuid4().hex}@example.com") as client:
        yield client
