"""AgentStore spends only on keys that its own settings give it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def hidden(prefixes: tuple[str, ...] = ("OPENAI_", "ANTHROPIC_")) -> Iterator[None]:
    """Hides a vendor's variables while an SDK is imported or builds a client.

    Passing a key is not enough: the SDKs also take an organisation, a project and extra headers from there.
    """
    with _lock:
        put_aside = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefixes)}
        try:
            yield
        finally:
            os.environ.update(put_aside)
