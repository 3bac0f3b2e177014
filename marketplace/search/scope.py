"""Whose words a reader's search may draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection

# For a document or a posting. The index knows which are public, which spares it a join.
IN_SCOPE = "(is_public OR listing_id = ANY(%(insider_of)s::bigint[]))"


@dataclass(frozen=True)
class Scope:
    """The store's public listings, and these others."""

    insider_of: Sequence[int] = ()

    def rows(self, sql: str, **values: Any) -> list[Any]:
        """A search makes up to ten small queries, and the ORM would take longer to write each than it takes to run."""
        with connection.cursor() as cursor:
            cursor.execute(sql, {"insider_of": list(self.insider_of), **values})
            return list(cursor.fetchall())
