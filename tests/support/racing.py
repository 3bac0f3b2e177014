"""Work on several connections at once, for tests that commit."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from marketplace.catalog.services import list_built_in_teams
from marketplace.refusals import Refusal
from tests.support.waiting import PATIENCE_S


@pytest.fixture(scope="module", autouse=True)
def database_is_put_back(django_db_blocker):
    """What is committed is flushed afterwards, which the ledger's triggers would refuse."""
    operations = type(connection.ops)
    flush, skip = operations.sql_flush, "SET LOCAL session_replication_role = replica"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "sql_flush", lambda *given, **named: [skip, *flush(*given, **named)])
        yield
    with django_db_blocker.unblock():
        list_built_in_teams()


def on_its_own_connection(work):
    try:
        return work()
    except Refusal as refusal:
        return refusal
    finally:
        connection.close()


def at_once(*works):
    start = Barrier(len(works), timeout=PATIENCE_S)
    with ThreadPoolExecutor(len(works)) as threads:
        return list(threads.map(lambda work: on_its_own_connection(lambda: (start.wait(), work())[1]), works))
