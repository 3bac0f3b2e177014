"""Both registries of skills, the page, and drafts in the store."""

import asyncio
import uuid

import pytest
from asgiref.sync import async_to_sync

from agents_runtime.core import skills as rules
from agents_runtime.core.errors import BadInput
from agents_runtime.core.skills import Overtaken
from agents_runtime.skills import local
from agents_runtime.template import parse_team
from marketplace.catalog.services import save_draft, save_private_team
from marketplace.skills import queries, services, store
from tests.support.memory import on_this_thread
from tests.support.skills import DOUBLE, skill
from tests.support.teams import team


@pytest.mark.parametrize("kind", ["files", "database"])
def test_a_registry_conforms(kind, buyer, monkeypatch):
    registry = local.registry() if kind == "files" else store.of_owner(owner_id=buyer.pk, run_id=uuid.uuid4())
    on_this_thread(monkeypatch)
    monkeypatch.setattr(rules, "MAX_SKILLS", 2)
    monkeypatch.setattr(rules, "MAX_VERSIONS", 2)
    first, other = skill(), skill("alpha", tests=[{"given": "\x00é", "expect": 1.0}], hosts=["a.test"])

    async def conform():
        assert await registry.latest() == []
        for added in (first, other, first):
            await registry.add(added, after=None)
        assert await registry.latest() == [other, first]

        rivals = [skill(code=f"{DOUBLE}# {number}", version=2) for number in range(5)]
        ends = await asyncio.gather(*(registry.add(each, after=first) for each in rivals), return_exceptions=True)
        assert sum(isinstance(end, Overtaken) for end in ends) == 4
        winner = rivals[ends.index(None)]
        await registry.add(first, after=None)  # a run that crashed long ago, and has been resumed
        assert await registry.latest() == [other, winner]

        with pytest.raises(Overtaken):
            await registry.add(skill("deleted", version=2), after=skill("deleted"))
        with pytest.raises(BadInput, match="at most 2 versions"):
            await registry.add(skill(version=3), after=winner)
        with pytest.raises(BadInput, match="at most 2 skills"):
            await registry.add(skill("third"), after=None)

    async_to_sync(conform)()


def test_only_its_owner_sees_or_deletes_a_skill(person):
    owner, stranger = person(), person()
    first, second = skill(), skill(code=f"{DOUBLE}# <script>", version=2, hosts=["api.test"])
    for added, after in ((first, None), (second, first)):
        services.add(owner_id=owner.pk, run_id=uuid.uuid4(), skill=added, after=after)

    assert "No skills yet" in stranger.browser.get("/skills").text
    assert stranger.browser.get("/skills/double").status_code == 404
    assert stranger.browser.post("/skills/double/delete").status_code == 404
    services.add(owner_id=stranger.pk, run_id=uuid.uuid4(), skill=first, after=None)

    newest = owner.browser.get("/skills/double").text
    assert "Approved to read from api.test" in newest
    assert "# &lt;script&gt;" in newest
    assert "Version 1, replaced" in owner.browser.get("/skills/double/1").text
    assert owner.browser.get("/skills/double/3").status_code == 404
    assert "No skills yet" in owner.browser.post("/skills/double/delete", follow=True).text
    assert [row.skill for row in queries.newest(owner_id=stranger.pk)] == [first]


def test_a_draft_is_private_is_saved_once_and_replaces_nothing(person):
    owner, stranger = person(), person()
    own = save_private_team(owner=owner, template=team("- {id: mine, text: a}")).listing
    written = parse_team(team("- {id: written, text: a}"))
    draft = save_draft(owner=owner, team=written)
    assert save_draft(owner=owner, team=written) == draft
    assert (draft.name, draft.versions.get().team.name, own.versions.count()) == ("trial-2", "trial-2", 1)
    assert stranger.browser.get(f"/teams/{draft.slug}").status_code == 404
