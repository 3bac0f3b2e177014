"""Whose memories are whose, and the page that shows them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.test import Client
from django.utils import timezone

from agents_runtime.core.errors import Unavailable
from agents_runtime.core.memory import Note, Query
from agents_runtime.programs import conda
from marketplace.catalog import publishing
from marketplace.catalog.services import save_private_team
from marketplace.memories.models import Memory
from marketplace.runs import equipping, services
from marketplace.stack import postgres
from marketplace.web.views import memories as views
from tests.support.listings import published
from tests.support.memory import GARDENER, on_this_thread


@pytest.fixture
def creator(person):
    return person()


@pytest.fixture
def version(creator, monkeypatch):
    on_this_thread(monkeypatch)
    return published(creator, GARDENER)


def memory_in_a_run(user, version):
    return equipping.belongings_of(services.launch(user=user, version=version, goal="g", cap_micros=50_000)).memory


def keep(memory, *texts):
    for text in texts:
        async_to_sync(memory.keep)(Note("fact", text))


def recalled(user, version):
    return [note.text for note in async_to_sync(memory_in_a_run(user, version).recall)(Query("code"))]


def test_a_buyers_memories_reach_neither_the_creator_nor_another_buyer(buyer, creator, person, version):
    keep(memory_in_a_run(buyer, version), "The gate code is swordfish")
    address, secret = f"/memories/{version.listing.slug}", Memory.objects.get()
    for other in (creator, person()):
        assert recalled(other, version) == []
        assert b"No team remembers anything" in other.browser.get("/memories").content
        keep(memory_in_a_run(other, version), "My own code")
        page = other.browser.get(address, {"q": "code"}).content.decode()
        assert ("My own code" in page, "1 memory from" in page, "swordfish" in page) == (True, True, False)
        assert b"Nothing was deleted" in other.browser.post(f"{address}/{secret.pk}/delete", follow=True).content
        assert b"Deleted 1 memory." in other.browser.post(f"{address}/delete", follow=True).content
    assert Client().get(address).url.startswith("/accounts/login/")
    assert buyer.browser.get(f"{address}/delete").status_code == 405

    next_version = published(creator, GARDENER.replace("tend", "grow"))
    assert recalled(buyer, next_version) == ["The gate code is swordfish"]
    assert recalled(buyer, save_private_team(owner=buyer, template=GARDENER)) == []  # another team of the same name


def test_a_past_buyer_does_not_learn_the_new_title_of_a_team_gone_private(buyer, creator, version):
    keep(memory_in_a_run(buyer, version), "A fern")
    publishing.set_visibility(user=creator, listing=version.listing, visibility="private")
    save_private_team(owner=creator, template=GARDENER.replace("Scripted gardener", "Unannounced"))
    for address in ("/memories", f"/memories/{version.listing.slug}"):
        page = buyer.browser.get(address).text
        assert ("gardener" in page, "Unannounced" in page) == (True, False)


def test_the_page_keeps_a_search_across_pages_and_deletions(buyer, version, monkeypatch):
    monkeypatch.setattr(views, "PER_PAGE", 2)
    keep(memory_in_a_run(buyer, version), "fern <i>one</i>", "fern two", "fern three", "rose")
    address = f"/memories/{version.listing.slug}"
    assert b'href="?q=ferns&amp;page=2"' in buyer.browser.get(address, {"q": "ferns"}).content
    assert b"fern &lt;i&gt;one" in buyer.browser.get(address, {"q": "ferns", "page": 2}).content
    assert b"No memory has those words" in buyer.browser.get(address, {"q": "tulip\0'"}).content
    deleted = buyer.browser.post(f"{address}/{Memory.objects.get(text='fern two').pk}/delete?q=ferns")
    assert (deleted.url, Memory.objects.count()) == (f"{address}?q=ferns", 3)
    assert b"Nothing was deleted" in buyer.browser.post(f"{address}/{10**30}/delete", follow=True).content


def test_what_has_faded_is_deleted_though_the_team_never_runs_again(buyer, version):
    keep(replace(memory_in_a_run(buyer, version), clock=lambda: timezone.now() - timedelta(days=151)), "old")
    assert Memory.objects.exists()
    assert b"No team remembers anything" in buyer.browser.get("/memories").content
    assert not Memory.objects.exists()


def test_an_upgrade_with_no_network_starts_on_the_postgresql_that_it_had(monkeypatch, tmp_path):
    def offline(bundle):
        raise OSError("no network")

    monkeypatch.setenv("AGENTSTORE_CACHE", str(tmp_path))
    monkeypatch.setattr(conda, "_install_beside", offline)
    with pytest.raises(Unavailable, match="no network"):
        postgres.installed()
    postgres.WITHOUT_PGVECTOR.prefix.mkdir()
    assert postgres.installed() == postgres.WITHOUT_PGVECTOR.prefix
