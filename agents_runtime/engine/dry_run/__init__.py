"""A free walk through a team, with stand-ins for the model, the sandbox, tools and people."""

from agents_runtime.engine.dry_run.report import DryCall, DryRun, NotDone
from agents_runtime.engine.dry_run.walk import dry_run

__all__ = ["DryCall", "DryRun", "NotDone", "dry_run"]
