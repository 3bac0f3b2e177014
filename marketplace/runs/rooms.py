"""A measured run works in a clean room: on a named model, with none of its owner's belongings, and out of reach."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TypeVar

from django.db import transaction

from agents_runtime.core.memory import Memory
from agents_runtime.core.skills import Skill, is_to_be_added
from agents_runtime.evals.attempts import model_label
from agents_runtime.memory import sqlite
from agents_runtime.memory.keeper import Keeper
from agents_runtime.memory.shelf import Shelf
from agents_runtime.providers.settings import TIERS, Endpoints
from marketplace import database
from marketplace.refusals import Conflict
from marketplace.runs.journal import lost_with_the_database
from marketplace.runs.models import Room, Run
from marketplace.runs.supply import Supply

T = TypeVar("T")


def require_unmeasured(run: Run) -> None:
    """Whoever could cut a reply short could have a bad one drawn again, and whoever could talk could help."""
    if run.is_measured:
        raise Conflict("This run is part of a measurement, so it can only be watched. Its batch can be stopped.")


def supplies(stores: Supply) -> dict[str, Supply]:
    """By label: the store's tiers as they are, and then each of its models in every tier.

    None has a model outside the tiers, since a role that `prefers` one would make the label untrue.
    """
    if not stores.endpoints:
        return {}
    tiers: Endpoints = {tier: stores.endpoints[tier] for tier in TIERS}
    alone: list[Endpoints] = [dict.fromkeys(TIERS, each) for each in stores.endpoints.values()]
    found: dict[str, Supply] = {}
    for endpoints in (tiers, *alone):
        supply = replace(stores, endpoints=endpoints)
        found.setdefault(model_label(supply.specs), supply)
    return found


def supply_of(model: str, stores: Supply) -> Supply:
    if stores.state == "failed":
        return stores
    return supplies(stores).get(model) or Supply("failed", f"The store does not run {model} now.", {})


def supply_for(run: Run, stores: Supply) -> Supply:
    return supply_of(Room.objects.values_list("model", flat=True).get(runs=run), stores)


@dataclass(frozen=True)
class LoadedSkills:
    """A Registry in a row that the caller has locked, and saves. Each is JSON text, because jsonb refuses a NUL."""

    room: Room

    async def latest(self) -> list[Skill]:
        newest = {skill.name: skill for skill in self._held()}
        return [newest[name] for name in sorted(newest)]

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        self.put(skill, after)

    def put(self, skill: Skill, after: Skill | None) -> None:
        held = self._held()
        versions = [each for each in held if each.name == skill.name]
        if is_to_be_added(skill, after=after, versions=versions, skills_held=len({each.name for each in held})):
            self.room.skills.append(skill.model_dump_json())

    def _held(self) -> list[Skill]:
        return [Skill.model_validate_json(each) for each in self.room.skills]


@dataclass(frozen=True)
class Skills:
    """The Registry of a run under way."""

    room_id: int

    async def latest(self) -> list[Skill]:
        with lost_with_the_database():
            room = await database.call(Room.objects.only("skills").get, pk=self.room_id)
        return await LoadedSkills(room).latest()

    async def add(self, skill: Skill, *, after: Skill | None) -> None:
        @transaction.atomic
        def add() -> None:
            room = Room.objects.select_for_update(no_key=True).only("skills").get(pk=self.room_id)
            LoadedSkills(room).put(skill, after)
            room.save(update_fields=["skills"])

        with lost_with_the_database():
            await database.call(add)


def memory_of(room_id: int) -> Memory:
    """The same shelf as `agentstore bench` uses, so that a team recalls the same things in both."""

    @transaction.atomic
    def in_transaction(work: Callable[[Shelf], T]) -> T:
        room = Room.objects.select_for_update(no_key=True).only("memories").get(pk=room_id)
        with closing(sqlite.in_memory(bytes(room.memories))) as memories:
            outcome = work(sqlite.SqliteShelf(memories, team=""))
            if memories.total_changes:
                Room.objects.filter(pk=room_id).update(memories=memories.serialize())
        return outcome

    async def on_shelf(work: Callable[[Shelf], T]) -> T:
        with lost_with_the_database():
            return await database.call(in_transaction, work)

    return Keeper(on_shelf)
