"""Which run this task is working for, so that a log or a span can say so."""

from contextvars import ContextVar

RUN_ID: ContextVar[str] = ContextVar("run_id", default="")
