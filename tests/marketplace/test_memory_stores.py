"""What any store of memories must do. Each test runs on the command line's SQLite and the store's PostgreSQL."""

import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection

from agents_runtime.core.memory import MAX_MEMORY_CHARS, Note, Query
from agents_runtime.memory import embedding, local, weights
from agents_runtime.memory.keeper import browse
from marketplace.catalog.models import Listing
from marketplace.memories import store
from marketplace.memories.apps import enable_pgvector
from tests.support.memory import on_this_thread


@dataclass
class Scripted:
    """An embedder that knows two subjects."""

    name: str = "scripted"
    subjects: tuple = (("dog", "puppy"), ("car", "automobile"))

    def embed(self, text):
        vector = [float(any(word in text for word in subject)) for subject in self.subjects]
        return vector if sum(vector) == 1 else []


class Install:
    def __init__(self, keeper):
        self.now, self.embedder = datetime.now(UTC), None
        self.keeper = replace(keeper, clock=lambda: self.now, embedder=lambda: self.embedder)

    def keep(self, text, kind="fact", **more):
        return async_to_sync(self.keeper.keep)(Note(kind, text, **more))

    def recall(self, text="", **more):
        return [note.text for note in async_to_sync(self.keeper.recall)(Query(text, **more))]

    def relevant(self, text):
        return self.recall(text, only_relevant=True)

    def held(self, search=""):
        async def read():
            return await self.keeper.on_shelf(lambda shelf: browse(shelf, search, self.now))

        return [each.note.text for each in async_to_sync(read)()]

    def wait(self, days):
        self.now += timedelta(days=days)


@pytest.fixture(params=["sqlite", "postgresql"])
def install_of(request, buyer, monkeypatch):
    on_this_thread(monkeypatch)

    def make(team):
        if request.param == "sqlite":
            return Install(local.of_team(team))
        listing = Listing.objects.get(slug=team)
        return Install(store.of_install(owner_id=buyer.pk, listing_id=listing.pk, run_id=uuid.uuid4()))

    return make


@pytest.fixture
def memory(install_of):
    return install_of("solo")


def test_recall_goes_by_relevance_then_importance_and_recency(memory):
    memory.keep("Ferns like shade")
    memory.keep("Roses are old", importance=6)
    memory.wait(days=40)
    memory.keep("Roses are vital", importance=10)
    memory.keep("Roses are slight", importance=1)
    assert memory.recall("a fern", limit=4) == [
        "Ferns like shade",
        "Roses are vital",
        "Roses are slight",
        "Roses are old",
    ]
    assert memory.recall("roses in the shade", limit=1) == ["Ferns like shade"]  # the rarer word
    assert memory.relevant("what is the tulip") == []


def test_topics_kinds_and_teams_keep_memories_apart(memory, install_of):
    memory.keep("Bite at night", topic="wolves")
    memory.keep("Sleep at night", "lesson")
    memory.keep("Night is dark")
    assert memory.recall("night", topic="wolves") == ["Bite at night"]
    assert memory.recall("night", topic="villagers") == []
    assert sorted(memory.recall("bite at night")) == ["Night is dark", "Sleep at night"]
    assert memory.recall("night", kinds=("lesson",)) == ["Sleep at night"]
    other = install_of("software-company")
    assert (other.recall("night"), other.held(), other.keep("Night is dark")) == ([], [], "added")
    assert len(memory.held()) == 3


def test_any_script_is_found_and_a_query_is_only_text(memory):
    found_by = {
        "狼人在晚上投票": ["什么时候投票", "狼"],
        "データベースを使う": ["データ"],
        "Волки голосуют": ["ВОЛКИ"],
        "भेड़िया रात में": ["रात"],
        "ฉันชอบแมวมาก": ["แมว"],
        "The Café's berries": ["cafe", "berry", "x' | ! (cafe:* & \\ %s"],
        "call mine_stone()": ["mining stones"],
        "".join(map(chr, range(0x3400, 0x3400 + MAX_MEMORY_CHARS))): ["㐁㐂"],
        "w" * MAX_MEMORY_CHARS: ["w" * 2_000],
        "?!": [],
    }
    for text in found_by:
        memory.keep(text)
    for text, queries in found_by.items():
        for query in queries:
            assert memory.relevant(query) == memory.held(query) == [text]


def test_a_name_replaces_and_a_repeat_merges(memory):
    assert memory.keep("v1", "skill", name="dig") == memory.keep("v0", "skill", name="dig", topic="t") == "added"
    assert memory.keep("v2", "skill", name="dig") == "replaced"
    assert memory.recall("dig") == ["v2"]
    for kind, first, second, fate in [
        ("fact", "Ann owes Bob.", "ann owes  Bob", "merged"),
        ("fact", "Cy owes Di", "Di owes Cy", "added"),
        ("episode", "?", "?", "merged"),
        ("skill", "if a:\n b\nc", "if a:\n b\n c", "added"),
        ("lesson", "Test the parser before shipping", "Before you ship, test parsers!", "merged"),
        ("lesson", "Never put more than 3 wolves near one small quiet hill village square", None, "added"),
    ]:
        memory.keep(first, kind)
        assert memory.keep(second or first.replace("3", "4"), kind) == fate
        assert (first in memory.held()) == (fate == "added" or first == second)


def test_what_is_unused_fades_and_what_is_used_or_important_lasts(memory):
    memory.keep("Ferns like shade", importance=1)
    memory.keep("Roses like sun", importance=1)
    memory.keep("Yew is poison", importance=10)
    memory.keep("yew is poison", importance=1)
    memory.wait(days=29)
    assert len(memory.recall("ferns")) == len(memory.held("roses ferns yew")) == 3
    memory.wait(days=2)
    assert memory.held() == ["yew is poison", "Ferns like shade"]
    memory.wait(days=270)
    assert memory.recall() == []


def test_a_full_memory_gives_up_what_would_fade_first(memory):
    memory.keeper = replace(memory.keeper, most=3)
    for text, importance in [("a", 9), ("b", 2), ("c", 5), ("d", 1)]:
        memory.keep(text, importance=importance)
    assert memory.held() == ["d", "c", "a"]


def test_vectors_come_later_and_those_of_two_models_never_meet(memory, monkeypatch):
    for text in ("the dog", "the car", "the sky"):
        memory.keep(text)
    assert memory.relevant("puppy") == []
    memory.embedder = Scripted()
    assert memory.relevant("puppy") == ["the dog"]
    memory.embedder = Scripted("mirrored", Scripted.subjects[::-1])
    with monkeypatch.context() as patch:
        patch.setattr("agents_runtime.memory.keeper.CATCH_UP", 0)
        assert memory.relevant("puppy") == []
    assert memory.relevant("puppy") == ["the dog"]
    assert [memory.keep(text, "lesson") for text in ("walk a dog", "exercise puppy")] == ["added", "merged"]


@pytest.mark.parametrize("install_of", ["postgresql"], indirect=True)
def test_without_pgvector_keywords_serve_until_it_is_enabled(memory):
    memory.embedder = Scripted()
    with connection.cursor() as cursor:
        cursor.execute("DROP EXTENSION vector; CREATE ROLE plain; SET LOCAL ROLE plain")
        enable_pgvector(using="default")
        cursor.execute("RESET ROLE")
    memory.keep("the dog")
    assert (memory.relevant("dogs"), memory.relevant("puppy")) == (["the dog"], [])
    enable_pgvector(using="default")
    assert memory.relevant("puppy") == ["the dog"]


def test_the_real_embedder_recalls_a_paraphrase_that_shares_no_word(memory, monkeypatch):
    wanted, query = "My automobile refuses to start", "car engine trouble"
    for text in (wanted, "Ferns grow best in shade", "The invoice is due on Friday", "狼人在晚上投票"):
        memory.keep(text)
    assert memory.relevant(query) == []
    if not weights.folder().exists():
        weights.fetch(weights.folder())
    monkeypatch.delenv(embedding.SETTING)
    memory.embedder = embedding.if_ready()
    assert memory.relevant(query) == [wanted]
    assert memory.relevant("记录开支") == []
