"""How `doctor` and `check-stripe` print their checks."""

from collections.abc import Callable, Mapping

from agents_runtime.core.errors import BadInput, Unavailable
from marketplace.gateway import GatewayError


class Advice(Exception):
    """Worth knowing, but the store can run."""


def report(checks: Mapping[str, Callable[[], str]]) -> bool:
    """Whether none found a fault."""
    healthy = True
    for name, check in checks.items():
        try:
            mark, finding = "ok", check()
        except Advice as advice:
            mark, finding = "note", str(advice)
        except (BadInput, Unavailable, GatewayError, OSError) as fault:
            mark, finding, healthy = "FAULT", str(fault), False
        print(f"{mark:6}{name}: {finding}")
    return healthy
