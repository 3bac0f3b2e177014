"""Turns a response into text that a model can read."""

import codecs
import re
from contextlib import suppress
from html.parser import HTMLParser
from urllib.parse import urljoin

from agents_runtime.core.outbound import HttpResponse
from agents_runtime.core.text import printable

MAX_READ_BYTES = 2_000_000
MAX_LINKS = 200
MAX_LINK_CHARS = 500

_CHARSET = re.compile(rb"""charset=["']?([\w-]{1,30})""", re.IGNORECASE)
_WEB_CODEC = re.compile(r"utf-(8|16)|iso|cp\d|gb|big5|shift_jis|euc|koi8")  # others, like punycode, can take hours
_UNREAD = {"script", "style", "noscript", "template", "svg", "nav", "select"}
_BLOCKS = {"address", "article", "aside", "blockquote", "br", "dd", "div", "dt", "figcaption", "footer", "form"}
_BLOCKS |= {"header", "hr", "main", "ol", "p", "pre", "section", "table", "tr", "ul"}
_MARKS = {"title": "# ", "li": "- ", **{f"h{level}": f"{'#' * level} " for level in range(1, 7)}}


def media_type(response: HttpResponse) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def text_of(response: HttpResponse) -> str | None:
    """None if the body is not text."""
    body, kind = response.body[:MAX_READ_BYTES], media_type(response)
    text = body.decode(_codec(response), errors="replace").removeprefix("\ufeff")
    is_declared = kind.startswith("text/") or kind.endswith(("json", "xml"))
    if not is_declared and (body.startswith(b"%PDF") or "\x00" in text[:1000] or text[:1000].count("\ufffd") > 30):
        return None
    return printable(text)


def readable(response: HttpResponse) -> str | None:
    text = text_of(response)
    if text and media_type(response) in ("text/html", "application/xhtml+xml"):
        reader = _Reader(response.url)
        # The parser is never closed, which takes quadratic time on unfinished tags. It also fails on odd `<![`.
        with suppress(ValueError):  # a character's number with thousands of digits
            reader.feed(text.replace("<![", "<!") + "<p>")
        text = reader.text()
    return text and text + cut_note(response)


def cut_note(response: HttpResponse) -> str:
    return f"\n[Only the first {MAX_READ_BYTES:,} bytes were read.]" if len(response.body) > MAX_READ_BYTES else ""


def _codec(response: HttpResponse) -> str:
    if response.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declarations = response.headers.get("content-type", "").encode()
    if "html" in media_type(response):
        declarations += b" " + response.body[:2048]
    with suppress(LookupError):
        if (found := _CHARSET.search(declarations)) and _WEB_CODEC.match(name := codecs.lookup(found[1].decode()).name):
            return "cp1252" if name == "iso8859-1" else name  # as browsers do
    return "utf-8"


class _Reader(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._lines: list[str] = []
        self._words: list[str] = []
        self._mark = self._link = ""
        self._links = 0
        self._unread: list[str] = []  # the element being skipped, once for each level of it
        self._is_preformatted = False

    def text(self) -> str:
        self._end_line()
        return "\n".join(self._lines)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unread or tag in _UNREAD:
            if not self._unread or tag == self._unread[0]:
                self._unread.append(tag)
        elif tag in _BLOCKS or tag in _MARKS:
            self._end_line()
            self._mark = _MARKS.get(tag, self._mark)
            self._is_preformatted |= tag == "pre"
        elif tag in ("td", "th") and any(map(str.strip, self._words[-3:])):
            self._words.append(" | ")
        elif tag == "a" and self._links < MAX_LINKS and not (href := dict(attrs).get("href") or "#").startswith("#"):
            self._links += 1
            with suppress(ValueError):
                self._link = urljoin(self._url, href.strip())

    def handle_endtag(self, tag: str) -> None:
        if self._unread:
            if tag == self._unread[0]:
                self._unread.pop()
        elif tag in _BLOCKS or tag in _MARKS:
            self._end_line()
            self._mark = ""
            self._is_preformatted &= tag != "pre"
        elif tag == "a":
            if self._link.startswith(("http://", "https://")) and len(self._link) <= MAX_LINK_CHARS:
                self._words.append(f" <{self._link}>")
            self._link = ""

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._words.append(data)

    def _end_line(self) -> None:
        line, self._words = "".join(self._words), []
        if line.strip():
            self._lines.append(line.strip("\n") if self._is_preformatted else self._mark + " ".join(line.split()))
            self._mark = ""
