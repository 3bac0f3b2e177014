"""A Markdown file as HTML that can run nothing, load nothing, and link only to the web or to the run's own files."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from marketplace.web.highlighting import MAX_COLOURED_CHARS, highlighted

SUFFIXES = (".md", ".markdown")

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


def rendered(text: str, *, path: str, addresses: Mapping[str, str]) -> SafeString:
    """`addresses` has the page of each file that the document may link to, by its path."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # the page has its own h1
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")  # it may scroll
        elif token.type == "fence":
            token.type, token.content = "html_block", _fenced(token, is_coloured=len(text) <= MAX_COLOURED_CHARS)
        for inline in token.children or ():
            if inline.type == "image":
                inline.type, inline.content = "text", f"[Image: {inline.content}]" if inline.content else "[Image]"
            elif inline.type == "link_open":
                target = _target(str(inline.attrs["href"]), path, addresses)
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


def _fenced(token: Token, *, is_coloured: bool) -> str:
    language = next(iter(token.info.split()), "")
    if language.lower() == "mermaid":
        return format_html('<pre class="diagram-source"><code>{}</code></pre>', token.content)
    code = highlighted(token.content, language if is_coloured else "")
    return format_html('<pre class="code"><code>{}</code></pre>', code)


def _target(href: str, path: str, addresses: Mapping[str, str]) -> str | None:
    if _TO_THE_WEB.match(href):
        return href
    relative = unquote(href.partition("#")[0])
    return addresses.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), relative)).lstrip("/"))
