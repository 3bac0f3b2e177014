"""The harder paths of the three companies, on scripted replies. The journeys take the usual ones."""

from functools import partial

import pytest

from agents_runtime import teams
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.tools import Grants, ToolResult
from agents_runtime.engine import questions
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.tools import inside
from agents_runtime.workspace.archive import read_zip
from agents_runtime.workspace.files import MAX_TOTAL_BYTES, reference
from tests.support.companies import GAME, pdf, reply
from tests.support.orders import zipped
from tests.support.tools import Recording, having

GIF = b"GIF89a\1\0\1\0\0\0\0!\xf9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\0;"


def stored(bench, content):
    bench.journal.blobs[reference(content).digest] = content
    return reference(content)


def text(bench, path):
    return bench.journal.blobs[bench.ended.files[path].digest].decode()


async def review(bench, *pages):
    bench.belongings = Belongings(inside.tools())
    return await bench.run(teams.built_in("paper-review").text, files={"a.pdf": stored(bench, pdf(*pages))})


async def test_a_long_paper_fits_a_small_context_and_no_reviewer_sees_another(bench, model):
    bench.configure(context_tokens=4_096)
    model.script = reply
    pages = [f"Finding {number}. {'It holds. ' * 400}" for number in range(14)]
    assert (await review(bench, *pages)).status == "succeeded"
    said = "".join(request.last for request in model.requests)
    assert [number for number in range(14) if f"Finding {number}." not in said] == []
    reviews = [request.last for request in model.requests if "Review it" in request.last]
    assert [("Scripted note" in each, "no baseline" in each) for each in reviews] == [(True, False)] * 3
    assert model.requests[-1].last.count("no baseline") == 3
    assert "worked from notes" in text(bench, "meta-review.md")


async def test_the_paper_that_is_given_as_an_input_is_read_and_no_other(bench, model):
    model.script = reply
    bench.belongings = Belongings(inside.tools())
    path = "inputs/paper/mine.pdf"
    files = {"another.pdf": stored(bench, pdf("Another paper.")), path: stored(bench, pdf("My own finding."))}
    ended = await bench.run(teams.built_in("paper-review").text, files=files, inputs={"paper": path})
    assert (ended.status, "My own finding." in text(bench, "paper-text.txt")) == ("succeeded", True)


async def test_a_scan_is_refused_with_the_cause_and_costs_nothing(bench, model):
    ended = await review(bench, "")
    assert (ended.status, ended.spent_micros, "probably a scan" in ended.detail) == ("failed", 0, True)


@pytest.mark.parametrize(
    ("name", "path"),
    [("My paper.PDF", "My paper.PDF"), *((bad, "document.pdf") for bad in ("", "a:b.pdf", "../a.pdf"))],
)
def test_one_pdf_stands_for_a_zip_of_it(name, path):
    assert dict(read_zip(b"\n" + pdf("a"), name).files) == {path: b"\n" + pdf("a")}


def test_a_zip_of_a_pdf_is_a_zip_and_a_large_pdf_is_refused():
    assert list(read_zip(zipped({"a.pdf": pdf("a")}, compression=0)).files) == ["a.pdf"]
    with pytest.raises(BadInput, match="PDF is larger than 16 MiB"):
        read_zip(b"%PDF-" + bytes(MAX_TOTAL_BYTES))


@pytest.mark.parametrize(
    ("found", "fetched", "said"),
    [
        (
            "Wax\nhttps://wax.example/prices\nCheap.",
            [{"url": "https://wax.example/prices"}],
            "Read the start of <https",
        ),
        (ToolResult("The server is down.", ok=False), [], "Nothing could be looked up"),
    ],
)
async def test_the_shop_reads_only_what_the_search_found(bench, model, found, fetched, said):
    search, fetch = Recording("web_search", found), Recording("fetch", "Candles cost nine.")
    bench.belongings, model.script = having(search, fetch), reply
    await bench.run(teams.built_in("shop-launch").text.partition("  - id: writing")[0])
    assert (search.uses, fetch.uses, said in text(bench, "research.md")) == ([{"query": "soy candles"}], fetched, True)
    assert ("Candles cost nine." in model.requests[-1].last) == bool(fetched)


async def test_each_picture_comes_from_the_first_who_supplies_one_and_a_broken_game_is_replaced(bench, model):
    if not Bubblewrap().offer.has_browser:
        pytest.skip("No Chromium. Run `./dev doctor` for the remedy.")

    async def paint(use):
        path = use.arguments["path"]
        return ToolResult("Saved.", changes={path: GIF}) if "prize" in path else ToolResult("Refused.", ok=False)

    bench.belongings = having(Recording("image", paint))
    model.script = partial(reply, game=GAME.replace("state.score += seconds;", "if (state.x > 200) state.a.b = 1;"))
    studio = teams.built_in("game-studio").text.replace("rounds: 2", "rounds: 0")
    uploads = [b"not a picture", GIF, None, None]
    while (await bench.run(studio, attended=True, grants=Grants(tools=("image",)))).status == "waiting":
        if content := uploads.pop(0):
            stored(bench, content)
            question = questions.open_question(bench.journal.entries)
            bench.journal.entries.append(questions.uploaded(question, "a.gif", content))
        else:
            bench.answer(None)
    assert (bench.ended.status, uploads) == ("succeeded", [])
    assert "That is not a PNG" in bench.events("question.asked")[1].text
    assert [each["maker"] for each in bench.ended.outputs["art"]] == ["the designer", "the image model", "the artist"]
    assert "game did not pass its check" in text(bench, "README.md")
