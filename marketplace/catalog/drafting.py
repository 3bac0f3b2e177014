"""Tools that save to their owner's teams."""

from django.urls import reverse

from agents_runtime.core.tools import Tool
from agents_runtime.template import Team, drafting
from marketplace import database
from marketplace.accounts.models import User
from marketplace.catalog import services


def tools_of(owner: User | None) -> list[Tool]:
    """With no owner they are only for a listing to describe."""

    async def keep(team: Team) -> str:
        assert owner
        listing = await database.call(services.save_draft, owner=owner, team=team)
        page = reverse("listing", args=[listing.slug])
        return f"Saved as your private team {listing.name}, at {page}. The studio lists it with your others."

    return [drafting.save_team(keep)]
