from typing import Any

from django.apps import AppConfig
from django.db import connections
from django.db.models.signals import post_migrate

_ENABLE = """
    DO $$ BEGIN
        CREATE EXTENSION IF NOT EXISTS vector;
    EXCEPTION WHEN OTHERS THEN
        RAISE NOTICE 'pgvector is not enabled: %', SQLERRM;
    END $$
"""


def enable_pgvector(*, using: str, **_: Any) -> None:
    """Not a migration, which is tried once: a server may lack the extension today and have it at the next start."""
    with connections[using].cursor() as cursor:
        cursor.execute(_ENABLE)


class MemoriesConfig(AppConfig):
    name = "marketplace.memories"

    def ready(self) -> None:
        post_migrate.connect(enable_pgvector, sender=self)
