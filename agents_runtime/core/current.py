"""Which run this task is working for, so that a log or a span can say so; and whose, so that a queue can be fair."""

from contextvars import ContextVar

RUN_ID: ContextVar[str] = ContextVar("run_id", default="")
OWNER_ID: ContextVar[int] = ContextVar("owner_id", default=0)
