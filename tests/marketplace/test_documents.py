"""What models write, as pages show it."""

import re
from html import unescape
from html.parser import HTMLParser

import pytest

from marketplace.runs import files
from marketplace.web import documents, file_tree, sources

ADDRESSES = {"main.py": "/the/main", "docs/记 录.md": "/the/notes"}


def rendered(text):
    return documents.rendered(text, path="docs/design.md", addresses=ADDRESSES)


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def kept(content):
    return files.keep({"file": content})["file"]


def plain(line):
    return unescape(re.sub("<.*?>", "", line.text))


def test_hostile_markdown_is_only_text():
    for text in [
        "<script>alert(1)</script>",
        "<div hx-post=/x hx-trigger=load id=outcome>x</div>",
        "a <img src=x onerror=alert(1)> b",
        "![x](https://example.com/x.png) ![y][z]\n\n[z]: //example.com/y.png",
        "[![<b>](https://example.com/x.png)](javascript:alert(1))",
        "[x](JaVa&#83;cript:alert(1)) [y](data:image/png;base64,AA) <vbscript:x>",
        "[x](/accounts/logout/) [y](//example.com) [z](\\\\\\\\example.com) [w](../../wallet)",
        '```"><script>x</script>\n</pre><script>x</script>\n```',
        "```mermaid\n</code></pre><script>x</script>\n```",
    ]:
        for tag, attributes in elements(rendered(text)):
            assert (tag in ("p", "a", "pre", "code"), attributes.keys() <= {"class", "rel"}) == (True, True), text


@pytest.mark.parametrize(
    "text",
    [
        ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n") * 19,
        f"[a]: https://example.com/{'x' * 20_000}\n\n" + "[a] " * 500,
        f"[a]: https://example.com/{'x' * 1_000}\n\n" + "[a] " * 2_000,
        "<" * 300_000,
    ],
    ids=["padded rows", "a long address", "many links", "long"],
)
def test_a_document_cannot_become_a_huge_page(text):
    assert len(rendered(text)) < 1_000_000


def test_links_lead_to_the_web_or_to_the_runs_files():
    html = rendered("[a](https://example.com/?a=1&b) [b](../main.py#top) [c](<记 录.md>) [d](missing.py)")
    links = [attributes for tag, attributes in elements(html) if tag == "a"]
    assert [link.get("href") for link in links] == ["https://example.com/?a=1&b", "/the/main", "/the/notes", None]
    assert links[0]["rel"] == "nofollow noopener noreferrer"


def test_tables_code_and_diagrams_are_marked_up():
    html = rendered("\n\n".join(["# A", "|a|\n|-:|\n|1|", "```python\nimport a\n```", "```mermaid\na --> b\n```"]))
    for part in ("<h2>A</h2>", '<td style="text-align:right">1</td>', '<span class="kn">import</span>'):
        assert part in html
    assert '<pre class="diagram-source"><code>a --&gt; b\n</code></pre>' in html


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_keep_their_numbers_however_the_file_was_saved(start, ending):
    lines = ["", 's = """<b>', "\u2028记录", '"""', "", "x = 1"]
    shown = sources.whole("a.py", kept((start + ending.join(lines)).encode()))
    assert [(line.new, plain(line)) for line in shown.lines] == list(enumerate(lines, 1))


def test_a_diff_has_the_changes_and_the_lines_near_them():
    before = [f"{number}\n" for number in range(1, 21)]
    after = ["new\n", *before[:-1]]
    shown = sources.difference("a.txt", kept("".join(before).encode()), kept("".join(after).encode()))
    assert [(line.kind, plain(line)) for line in shown.lines if line.kind != "same"] == [
        *(("added", "new"), ("gap", "⋯"), ("removed", "20"))
    ]
    assert [(line.old, line.new) for line in shown.lines if line.kind == "same"] == [
        (old, old + 1) for old in (1, 2, 3, 17, 18, 19)
    ]


@pytest.mark.parametrize(
    ("content", "lines", "said", "said_of_diff"),
    [
        (b"\x89PNG\0", 0, "not a text file", "not a text file"),
        (b"x" * 1_000_000, 1, "only its beginning", "too long to compare"),
        (b"x\n" * 100_000, sources.MAX_SHOWN_LINES, "only its beginning", "too long to compare"),
        (b"", 0, "empty", ""),
    ],
    ids=["binary", "wide", "long", "empty"],
)
def test_large_and_binary_files_are_bounded(content, lines, said, said_of_diff):
    shown = sources.whole("a.py", kept(content))
    assert (len(shown.lines), said in shown.note) == (lines, True)
    assert sum(len(line.text) for line in shown.lines) <= sources.MAX_SHOWN_BYTES
    assert said_of_diff in sources.difference("a.py", kept(b"y\n"), kept(content)).note


def test_a_tree_lists_each_folder_once_before_the_files_beside_it():
    rows = file_tree.rows(["b.py", "src/z.py", "src/deep/a.py", "A.py", "src/b.py"])
    assert ["  " * row.depth + row.name for row in rows] == [
        *("src", "  deep", "    a.py", "  b.py", "  z.py", "A.py", "b.py")
    ]
