"""The two ways that work is turned down: before a run starts, and during one."""

from agents_runtime.core.outcome import StopReason


class BadInput(Exception):
    """Something that a person supplied cannot be used. The message names the cause and the remedy."""


class Unavailable(Exception):
    """This machine lacks something that the work needs. The message names the cause and the remedy."""


class EndRun(Exception):
    """Ends the run, for a named reason."""

    def __init__(self, reason: StopReason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
