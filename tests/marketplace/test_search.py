"""What a query finds, and what it must never tell."""

import json
from concurrent.futures import Future

import numpy
import pytest
from django.test import Client

from agents_runtime.memory import embedding, weights
from agents_runtime.memory.pieces import Pieces
from marketplace.catalog import browsing, publishing, shelf
from marketplace.catalog.models import Listing
from marketplace.catalog.services import save_private_team
from marketplace.search import embedder, meanings
from tests.support.finding import described
from tests.support.listings import published

SECRET = described("quokka-census", "Counts quokkas on an island.", tags=["marsupials"], category="research")


def results(words, user=None, **filters):
    return browsing.browse(user=user, wanted=browsing.Wanted(words=words, **filters))


def names(words, user=None):
    return [each.name for each in browsing.cards(results(words, user).ids)]


def test_typos_other_wordings_and_chinese_find_a_team_and_nonsense_finds_none(buyer):
    readme = "Knows Esperanto. See https://example.com/zeppelin"
    published(buyer, described("bureau", "Translates a contract.", title="Linguist bureau", readme=readme))
    published(buyer, described("weekly", "根据工作记录自动生成周报。", title="周报助手", tags=["茶"]))
    published(buyer, described("cafe", "Writes a menu.", title="Crème brûlée"))
    first = {
        "bureau": [
            "LINGUISTS",
            "lingiust",
            "ilnguist",
            "lingwistt",
            "lingu",
            "translation",
            "esperanto",
            "agreement",
            "翻译合同",
        ],
        "weekly": ["周报", "帮我写一份周报", "工作记录", "茶"],
        "cafe": ["creme brulee", "ＭＥＮＵ"],
    }
    assert {words: names(words)[:1] for each in first.values() for words in each} == {
        words: [name] for name, each in first.items() for words in each
    }
    assert results("lingiust bureau").corrected == {"lingiust": "linguist"}
    nothing = ["qwrtp", "魑魅魍魉", "the", "%", "\0", "' | & :* \\", "x" * 5_000, "zeppelin", "xylophone", "marzipan"]
    assert [words for words in nothing if names(words)] == []


def test_a_letter_left_out_and_the_buyers_own_language_come_first(buyer):
    published(buyer, described("chinese", title="诗歌", tags=["fjard"]))
    published(buyer, described("english", title="Poetry", tags=["fjard", "fjeord"]))
    assert results("fjord").corrected == {"fjord": "fjeord"}
    assert (names("verse")[:2], names("写诗")[:2]) == (["english", "chinese"], ["chinese", "english"])


def test_a_title_beats_a_readme_and_a_new_version_replaces_the_old_words(buyer):
    published(buyer, described("mention", readme="Also does origami."))
    published(buyer, described("folder", title="Origami"))
    assert names("origami") == ["folder", "mention"]
    published(buyer, described("folder", title="Kirigami"))
    save_private_team(owner=buyer, template=described("folder", title="Unreviewed"))
    assert (names("origami"), names("kirigami"), names("unreviewed")) == (["mention"], ["folder"], [])


@pytest.mark.parametrize("how", ["private", "unlisted", "taken down"])
def test_a_team_that_is_not_in_the_store_changes_nothing_that_a_stranger_sees(buyer, person, how):
    stranger = person()

    def seen():
        queries = ["", "quokka", "quokak", "marsup", "island software"]
        return [
            [results(words, user) for words in queries]
            + [browsing.look_up(user=user, words="uokk"), browsing.suggest(user=user, job="Count my quokkas")]
            for user in (None, stranger)
        ] + [Client().get("/sitemap.xml").content]

    before = seen()
    if how == "private":
        save_private_team(owner=buyer, template=SECRET)
    else:
        listing = published(buyer, SECRET, "unlisted" if how == "unlisted" else "public").listing
        if how == "taken down":
            assert seen() != before
            Listing.objects.filter(pk=listing.pk).update(taken_down_at=listing.created_at)
            shelf.refresh(listing)
    assert seen() == before
    assert names("quokak", buyer) == ["quokka-census"]


def test_the_api_ranks_pages_and_still_finds_a_part_of_a_slug(buyer, monkeypatch):
    monkeypatch.setattr("marketplace.api.paging.BestFirst.page_size", 2)
    slugs = [published(buyer, described(f"mention-{n}", "Folds origami.")).listing.slug for n in range(2)]
    mine = save_private_team(owner=buyer, template=described("origami")).listing.slug

    def found(client, words):
        return [each["slug"] for each in client.get("/api/v1/teams", {"q": words}).json()["results"]]

    first = buyer.api.get("/api/v1/teams?q=orgiami").json()
    second = buyer.api.get(first["next"]).json()
    assert [each["slug"] for each in first["results"] + second["results"]] == [mine, *slugs]
    assert (second["next"], buyer.api.get(second["previous"]).json()["results"]) == (None, first["results"])
    assert found(buyer.api, mine[3:-2])[0] == mine
    assert mine not in found(Client(), mine)
    assert found(Client(), slugs[1])[0] == slugs[1]
    assert [buyer.api.get(f"/api/v1/teams?q=a&cursor={bad}").status_code for bad in ("é", "cD0x")] == [400, 400]


class TwoMeanings:
    """Stands in for the model: a text is about pets, about the ocean, or about neither."""

    name = "two-meanings"

    class pieces:
        of = staticmethod(lambda word: [0] if word in ("pets", "ocean") else list(word))

    def embed(self, text, *, max_pieces):
        pets, sea = (any(word in text for word in words) for words in (("pets", "puppy"), ("ocean", "yacht")))
        return numpy.array([pets, sea, not (pets or sea)], dtype=numpy.float32)


def test_meaning_finds_only_what_is_in_the_store_and_follows_a_new_version(buyer, monkeypatch):
    monkeypatch.setattr(embedder, "if_ready", lambda **_: TwoMeanings())
    monkeypatch.setattr(meanings, "PATIENCE_S", 60)
    monkeypatch.setattr(meanings, "CATCH_UP_S", 60)
    listing = published(buyer, described("trainer", "Trains a puppy.")).listing
    save_private_team(owner=buyer, template=described("groomer", "Washes a puppy."))
    assert (names("pets"), names("puppy")) == ([], ["trainer"])
    assert (meanings.catch_up(), meanings.catch_up()) == (len(names("")), 0)
    assert (names("pets"), names("ocean"), names("qwrtp")) == (["trainer"], [], [])
    published(buyer, described("trainer", "Sails a yacht."))
    assert (meanings.catch_up(), names("pets"), names("ocean")) == (1, [], ["trainer"])
    publishing.set_visibility(user=buyer, listing=listing, visibility="unlisted")
    assert names("ocean") == []


def test_search_never_waits_for_the_model_and_only_the_worker_fetches_it(monkeypatch, tmp_path, caplog):
    fetched = []
    monkeypatch.setattr(weights, "fetch_soon", fetched.append)
    monkeypatch.setattr(weights, "folder", lambda _: tmp_path / "weights")
    assert (meanings.catch_up(), fetched) == (0, [])
    monkeypatch.delenv(embedding.SETTING)
    assert (names("werewolf"), fetched) == (["werewolf"], [])
    assert (meanings.catch_up(), fetched) == (0, [weights.FOR_SEARCH])

    (tmp_path / "weights").mkdir()
    assert embedder._load(tmp_path / "weights") is None
    assert "found by their words" in caplog.text
    monkeypatch.setattr(embedder.THREAD, "submit", lambda *_, **__: Future())  # which never ends
    assert names("werewolf") == ["werewolf"]
    monkeypatch.setattr(embedder, "if_ready", TwoMeanings)
    monkeypatch.setattr(meanings, "PATIENCE_S", 0)
    assert names("werewolf") == ["werewolf"]


def test_a_text_is_cut_into_its_likeliest_pieces(tmp_path):
    vocabulary = [["<s>", 0], ["</s>", 0], ["<unk>", 0], ["▁a", -1], ["▁ab", -2], ["bc", -9], ["c", -3], ["▁", -1]]
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"unk_id": 2, "vocab": vocabulary}}))
    assert Pieces(tmp_path / "tokenizer.json").of(" ａbc\n?c") == [4, 6, 7, 2, 6]
