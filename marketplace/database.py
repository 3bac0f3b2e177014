"""Database access from an event loop. A connection is held for one short function, never across a wait."""

import asyncio
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import connection

from agents_runtime.core.current import RUN_ID

THREADS = 4

P = ParamSpec("P")
T = TypeVar("T")

_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="database")
_spare_thread = ThreadPoolExecutor(1, thread_name_prefix="database-ahead")


async def call(function: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    work = functools.partial(function, *arguments, **keywords)
    return await asyncio.get_running_loop().run_in_executor(_threads, _then_return_connection, work, RUN_ID.get())


async def call_ahead(work: Callable[[], T]) -> T:
    """For what must not wait behind the other calls, however many they are or whatever lock they wait for."""
    return await asyncio.get_running_loop().run_in_executor(_spare_thread, _then_return_connection, work, RUN_ID.get())


def _then_return_connection(work: Callable[[], T], run_id: str) -> T:
    RUN_ID.set(run_id)
    try:
        return work()
    finally:
        connection.close()  # back to the pool
