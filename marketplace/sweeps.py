"""For periodic work over many rows. A row that fails is still due, and would come first in every later pass too."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def apart(item: object) -> Iterator[None]:
    """Logs a failure of the work on one item, so that the pass goes on. Any transaction belongs inside it."""
    try:
        yield
    except Exception:
        if not connection.is_usable():  # no fault of the item's, and each of the others would wait to fail too
            raise
        logger.exception("A sweep failed on %s, and goes on with the rest.", item)
