from dataclasses import dataclass


@dataclass(frozen=True)
class RunLimits:
    """What bounds a run besides its cap, which a free model would never reach."""

    duration_s: float = 4 * 3600  # counted afresh after a crash
    steps: int = 5_000
    calls: int = 5_000
    output_characters: int = 8_000_000  # of all its steps together
    tool_s: float = 180  # for one use of a tool
    attempts: int = 6  # at one call, when the provider fails
    first_backoff_s: float = 0.5
    longest_wait_s: float = 60  # whatever Retry-After asks for
