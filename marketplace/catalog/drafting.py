"""Tools that save to their owner's teams."""

from agents_runtime.core.tools import Tool
from marketplace.accounts.models import User


def tools_of(owner: User | None) -> list[Tool]:
    """With no owner they are only for a listing to describe."""
    return []
