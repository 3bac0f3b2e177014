"""Gathers what a buyer brings to a run: tools with their secrets, the install's memory, and skills."""

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.tools import Toolbox
from agents_runtime.template import Team
from agents_runtime.tools import catalogue
from marketplace.catalog import drafting
from marketplace.memories import store as memories
from marketplace.runs.models import Run
from marketplace.skills import store as skills
from marketplace.vault.queries import secrets_of


def on_offer(team: Team) -> Toolbox:
    """For describing and checking, with nobody's secrets."""
    return catalogue.toolbox(more=drafting.tools_of(None)) if team.all_tools else Toolbox()


def belongings_of(run: Run) -> Belongings:
    has_tools = bool(run.version.team.all_tools)
    return Belongings(
        catalogue.toolbox(secrets_of(run.owner), drafting.tools_of(run.owner)) if has_tools else Toolbox(),
        memories.of_install(owner_id=run.owner_id, listing_id=run.version.listing_id, run_id=run.pk),
        skills.of_owner(owner_id=run.owner_id, run_id=run.pk),
    )
