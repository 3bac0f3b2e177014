"""`memories`."""

import argparse
from collections.abc import Callable


def add_command(add: Callable[[str, str, str], argparse.ArgumentParser]) -> None:
    """Every command loads this module, so what is slow to import is imported by the handler's."""
