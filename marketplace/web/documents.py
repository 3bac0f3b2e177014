"""A Markdown file as HTML that can run nothing, load nothing, and link only to the web or to the run's own files."""

import functools
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from marketplace.web.highlighting import highlighted

SUFFIXES = (".md", ".markdown")
MAX_CHARS = 50_000
# Short rows are padded and a link can be used again by name, so a small document could become a huge page.
MAX_TABLE_CELLS = 10_000
MAX_LINKS = 500
MAX_ADDRESS_CHARS = 2_000

_TAGS = {
    *("h2", "h3", "h4", "h5", "h6", "p", "br", "hr", "blockquote", "ul", "ol", "li", "a", "em", "strong", "s"),
    *("pre", "code", "span", "table", "thead", "tbody", "tr", "th", "td"),
}
_ATTRIBUTES = {
    "a": {"href"},
    "ol": {"start"},
    "pre": {"class"},
    "span": {"class"},
    "table": {"tabindex"},
    "th": {"style"},
    "td": {"style"},
}
_TO_THE_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


def is_document(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


@functools.lru_cache(maxsize=256)
def readme(text: str) -> SafeString:
    """A team's, which its listing shows under a heading of its own."""
    return rendered(text, path="", addresses={}, below_heading=2) if text.strip() else SafeString()


def rendered(text: str, *, path: str, addresses: Mapping[str, str], below_heading: int = 1) -> SafeString:
    """`addresses` has the page of each file that the document may link to, by its path."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    text = text[:MAX_CHARS]
    if _most_cells(text) <= MAX_TABLE_CELLS:
        markdown.enable("table")
    tokens = markdown.parse(text)
    links = 0
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + below_heading, 6)}"
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")  # it may scroll
        elif token.type == "fence":
            token.type, token.content = "html_block", _fenced(token)
        for inline in token.children or ():
            if inline.type == "image":
                inline.type, inline.content = "text", f"[Image: {inline.content}]" if inline.content else "[Image]"
            elif inline.type == "link_open":
                links += 1
                target = _target(str(inline.attrs["href"]), path, addresses) if links <= MAX_LINKS else None
                inline.attrs = {"href": target} if target else {}
    html = nh3.clean(
        markdown.renderer.render(tokens, markdown.options, {}),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        filter_style_properties={"text-align"},
        url_schemes={"http", "https", "mailto"},
        link_rel="nofollow noopener noreferrer",
    )
    return mark_safe(html)


def _most_cells(text: str) -> int:
    blocks = (block.split("\n") for block in text.split("\n\n"))
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)


def _fenced(token: Token) -> str:
    language = next(iter(token.info.split()), "")
    if language.lower() == "mermaid":
        return format_html('<pre class="diagram-source"><code>{}</code></pre>', token.content)
    code = highlighted(token.content, language)
    return format_html('<pre class="code"><code>{}</code></pre>', code)


def _target(href: str, path: str, addresses: Mapping[str, str]) -> str | None:
    if len(href) > MAX_ADDRESS_CHARS:
        return None
    if _TO_THE_WEB.match(href):
        return href
    relative = unquote(href.partition("#")[0])
    return addresses.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), relative)).lstrip("/"))
