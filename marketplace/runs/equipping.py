"""Gathers what a buyer brings to a run: tools with their secrets, the install's memory, and skills."""

import logging
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.conf import settings

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.memory import Fate, Memory, Note, Query
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.steps.remembering import kept_in
from agents_runtime.steps.skills import SKILLS
from agents_runtime.template import Team
from agents_runtime.tools import catalogue
from marketplace.accounts.models import User
from marketplace.catalog import drafting
from marketplace.catalog.models import Version
from marketplace.memories import store as memories
from marketplace.refusals import Refusal
from marketplace.runs import queries, rooms
from marketplace.runs.models import Run
from marketplace.runs.orders import order_of
from marketplace.skills import store as skills
from marketplace.vault.queries import kept_by, secrets_of

logger = logging.getLogger(__name__)


def on_offer(team: Team) -> Toolbox:
    """For describing and checking, with nobody's secrets."""
    return _toolbox(team, None)


def must_ask_for_skills(user: User, version: Version) -> bool:
    """A team could read the buyer's skills and plant its own, so launching grants them only to one that they trust.

    An organisation's is not that, even to the member who began it, since any owner can add a version.
    """
    listing = version.listing
    is_trusted = listing.is_built_in or (listing.owner_id == user.pk and not listing.organisation_id)
    return SKILLS in version.team.all_tools and not is_trusted


def belongings_opened_by(user: User, grants: Grants) -> list[str]:
    """The grants that reach the user's own skills, teams or secrets."""
    tools = {SKILLS, *(tool.name for tool in drafting.tools_of(None))}
    hosts = set(kept_by(user).values_list("host", flat=True))
    return [
        *(name for name in grants.tools if name in tools),
        *(host for host in grants.hosts if host.lower() in hosts),
    ]


def may_use_skills(user: User, version: Version, grants: Grants) -> bool:
    return SKILLS in grants.tools or not must_ask_for_skills(user, version)


def require_grants(user: User, version: Version, grants: Grants) -> None:
    if SKILLS in version.team.tools and not may_use_skills(user, version, grants):
        raise Refusal(f"This team cannot work without {SKILLS}. Grant that at launch.", field="grants")


def has_skills(run: Run) -> bool:
    """Trust is no grant to a hired team, which has only what its employer passed on."""
    grants = order_of(run).terms.grants
    return SKILLS in grants.tools if run.hired_by_id else may_use_skills(run.owner, run.version, grants)


def may_remember(run: Run) -> bool:
    return all(each.version.team.memory for each in queries.with_employers(run)[1:])


def belongings_of(run: Run) -> Belongings:
    if run.room_id:
        return Belongings(on_offer(run.version.team), rooms.memory_of(run.room_id), rooms.Skills(run.room_id))
    if run.is_veiled:
        return Belongings(_toolbox(run.version.team, None), _RecallOnly(_memory(run)) if may_remember(run) else None)
    return Belongings(
        _toolbox(run.version.team, run.owner),
        _memory(run) if may_remember(run) else None,
        skills.of_owner(owner_id=run.owner_id, run_id=run.pk) if has_skills(run) else None,
    )


def remember_at_last(run: Run) -> None:
    """Keeps what a run noted while it was withheld."""
    if run.is_veiled or not may_remember(run):
        return
    memory = _memory(run)
    for note in kept_in(queries.entries(run, types=["recorded"])):
        async_to_sync(memory.keep)(note)


@dataclass(frozen=True)
class _RecallOnly:
    """The buyer can read their memories, so a withheld run's notes wait in its journal."""

    memory: Memory

    async def keep(self, note: Note) -> Fate:
        return "added"

    async def recall(self, query: Query) -> list[Note]:
        return await self.memory.recall(query)


def _memory(run: Run) -> Memory:
    return memories.of_install(owner_id=run.owner_id, listing_id=run.version.listing_id, run_id=run.pk)


def _toolbox(team: Team, owner: User | None) -> Toolbox:
    if not team.all_tools:
        return Toolbox()
    try:
        return catalogue.toolbox(secrets_of(owner) if owner else (), drafting.tools_of(owner))
    except BadInput as error:
        logger.error("The tool settings cannot be used: %s", error)
        # Locally the buyer is the operator. Elsewhere the settings are none of a buyer's business.
        reason = str(error) if settings.LOCAL_MODE else "The store's tool settings are faulty."
        return Toolbox(missing=dict.fromkeys(team.all_tools, reason))
