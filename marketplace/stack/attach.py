"""Gives a one-off command the store's database, whether or not `up` is running."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from agents_runtime.core.errors import Unavailable
from marketplace.stack import locks, postgres
from marketplace.stack.layout import Layout
from marketplace.stack.supervisor import Supervisor


@contextmanager
def attached(*, prepare: bool = True) -> Iterator[None]:
    """Django is set up inside. With `prepare`, a local store that is not running is migrated first, as `up` would."""
    layout = Layout.prepare()
    with ExitStack() as stack:
        if not layout.has_own_database:
            postgres.require_reachable(layout.database_url)
        elif stack.enter_context(locks.owning_services(layout, unless=lambda: locks.running_store(layout))):
            supervisor = Supervisor(layout.home / "logs", lambda line: print(line, file=sys.stderr))
            postgres.start(layout, stack.enter_context(supervisor))
        elif not any(layout.sockets.glob(".s.PGSQL*")):
            raise Unavailable(f"The store on {layout.home} was started with DATABASE_URL. Set the same here.")
        os.environ.update(layout.settings())

        import django
        from django.conf import settings
        from django.core.management import call_command
        from django.db import connection

        django.setup()
        stack.callback(connection.close_pool)  # type: ignore[attr-defined]
        stack.callback(connection.close)
        if prepare and settings.LOCAL_MODE and not locks.running_store(layout):
            call_command("prepare_store")
        elif prepare and _has_unapplied_migrations():
            raise Unavailable("The database is not ready for this version of AgentStore. Start or restart `up` first.")
        yield


def _has_unapplied_migrations() -> bool:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
