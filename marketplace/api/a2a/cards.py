"""Agent cards. They need no token."""

from typing import TYPE_CHECKING

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe

from marketplace import links
from marketplace.api import errors
from marketplace.catalog import browsing
from marketplace.catalog.models import Listing, Version
from marketplace.catalog.queries import latest_version
from marketplace.pricing.prices import Price
from marketplace.refusals import NotFound

if TYPE_CHECKING:
    from a2a.types import AgentSkill

TEAMS_ON_THE_CARD = 50
_CARD = ".well-known/agent-card.json"
_HOW = "The message's text is the goal. Put `cap_usd`, the most that it may cost, in the message's metadata."


@require_safe
def of_the_store(request: HttpRequest) -> JsonResponse:
    teams = browsing.popular(user=None, most=TEAMS_ON_THE_CARD)
    about = f"Teams of AI agents that build software and documents. {_HOW} So may `team`, the id of one of the skills."
    return _card(request, "/a2a", name="AgentStore", description=about, version="1", teams=teams, page="/api/v1/docs")


@require_safe
def of_a_team(request: HttpRequest, slug: str) -> JsonResponse:
    try:
        version = latest_version(user=None, slug=slug)
    except Version.DoesNotExist:
        return errors.answer(NotFound("There is no such public team."))
    team, listing = version.team, version.listing
    inputs = "; ".join(f"{name}, {each.takes}" for name, each in team.inputs.items())
    about = f"{team.summary} {_HOW} {Price.of(listing).owed}" + (f" `inputs` may hold: {inputs}." if inputs else "")
    named = {"name": team.label, "description": about.strip(), "version": str(version.number)}
    return _card(request, f"/a2a/teams/{slug}", teams=[listing], page=f"/teams/{slug}", **named)


def _card(
    request: HttpRequest, address: str, *, name: str, description: str, version: str, teams: list[Listing], page: str
) -> JsonResponse:
    from a2a import types  # slow to import
    from google.protobuf.json_format import MessageToDict

    url, bearer = links.absolute(request, address), types.HTTPAuthSecurityScheme(scheme="Bearer")
    card = types.AgentCard(
        name=name,
        description=description,
        version=version,
        documentation_url=links.absolute(request, page),
        supported_interfaces=[types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"bearer": types.SecurityScheme(http_auth_security_scheme=bearer)},
        security_requirements=[types.SecurityRequirement(schemes={"bearer": types.StringList(list=["read", "run"])})],
        default_input_modes=["text/plain", "application/json", "application/zip"],
        default_output_modes=["text/plain", "application/json", "application/octet-stream"],
        skills=map(_skill, teams),
    )
    return JsonResponse(MessageToDict(card))


def _skill(listing: Listing) -> "AgentSkill":
    from a2a.types import AgentSkill

    about = f"{listing.summary or listing.title} Price: {Price.of(listing).label}, and the model's calls."
    return AgentSkill(id=listing.slug, name=listing.title, description=about, tags=[listing.category, *listing.tags])


routes = [
    path(_CARD, of_the_store),
    path(f"a2a/{_CARD}", of_the_store),
    path(f"a2a/teams/<slug:slug>/{_CARD}", of_a_team),
]
