"""The store's services and routes, in this process, on a real PostgreSQL."""

import uuid

import pytest
from django.conf import settings as django_settings
from django.test import Client

from marketplace.accounts import mail, tokens
from marketplace.accounts.services import find_or_create_user
from marketplace.catalog.services import list_built_in_teams
from marketplace.ledger import services as ledger
from marketplace.stack import locks, postgres
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Supervisor
from tests.support.commands import model_settings


@pytest.fixture(scope="session")
def django_db_modify_db_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENTSTORE_HOME", str(tmp_path_factory.mktemp("database")))
        layout = Layout.prepare()
    with locks.owning_services(layout), Supervisor(layout.home / "logs", print) as supervisor:
        postgres.start(layout, supervisor)
        django_settings.DATABASES["default"].update(HOST=str(layout.sockets), PORT=5432, USER="agentstore")
        yield


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        list_built_in_teams()  # once, for all the tests that roll back


@pytest.fixture(autouse=True)
def _store(db, model, monkeypatch, settings, tmp_path):
    for name, value in model_settings(model).items():
        monkeypatch.setenv(name, value)
    files = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = {**settings.STORAGES, "default": files}
    monkeypatch.setattr(mail, "WAIT_S", 60)  # so that a busy machine cannot leave the outbox empty
    list_built_in_teams()


@pytest.fixture
def person():
    """Makes a user with a dollar, and clients for the API and the pages."""

    def make(micros=1_000_000):
        user = find_or_create_user(email=f"{uuid.uuid4().hex}@example.com")
        user.emailaddress_set.update(verified=True)
        user.wallet = ledger.wallet_of(user.party)
        ledger.grant_demo_credit(wallet=user.wallet, amount_micros=micros, reference=f"grant:{user.pk}")
        user.token = tokens.issue(user=user)
        user.api = Client(headers={"Authorization": f"Bearer {user.token}"})
        user.browser = Client()
        user.browser.force_login(user)
        return user

    return make


@pytest.fixture
def buyer(person):
    return person()
