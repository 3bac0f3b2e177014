"""What a scorer concludes. It is all that leaves one, since any more could spell out a hidden check."""

from enum import StrEnum


class Mark(StrEnum):
    PASSED = "passed"
    WRONG_RESULT = "wrong_result"
    CRASHED = "crashed"
    EXITED_EARLY = "exited_early"
    TIMED_OUT = "timed_out"
    NO_SOLUTION = "no_solution"

    # Only by a rubric.
    TIED = "tied"
    LOST = "lost"
    TOO_LONG = "too_long"
    NO_VERDICT = "no_verdict"


class Unscorable(Exception):
    """The fault is not the team's, so the case has no result yet. The message says why."""
