"""`read-pdf`: prints the text of the PDF on standard input, or why it has none."""

import io
import logging
import re
import sys
import unicodedata

from pypdf import PageObject, PdfReader

MAX_PAGES = 500
MAX_TEXT_BYTES = 900_000
HEADER_WITHIN_BYTES = 1024
# Fonts name some glyphs by a look-alike: a Chinese radical or a ligature. Normalising all text would turn x² into x2.
_LOOK_ALIKES = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
}
_DAMAGED = "is damaged, or was cut short. Export or download it again."
_UNREAD = "[This page is damaged, and could not be read.]"
_BLANK = "[This page has no text. It may be a picture.]"


class Unreadable(Exception):
    """The message follows the file's name."""


def main() -> int:
    logging.disable()
    try:
        print(_text(sys.stdin.buffer.read()))
    except Unreadable as error:
        print(error)
        return 1
    return 0


def _text(content: bytes) -> str:
    pages = _pages(content)
    texts: list[str] = []
    room = MAX_TEXT_BYTES
    for page in pages[:MAX_PAGES]:
        text = _text_of(page)
        room -= len(text.encode())
        if room < 0:
            break
        texts.append(text)
    if texts and set(texts) <= {_UNREAD, _BLANK}:
        scanned = "has no text, so it is probably a scan. Run it through text recognition (OCR) first."
        raise Unreadable(_DAMAGED if _UNREAD in texts else scanned)
    parts = [f"[Page {number}]\n{text}" for number, text in enumerate(texts, 1)]
    if len(texts) < len(pages):
        parts.append(f"[It is too long: only {len(texts):,} of its {len(pages):,} pages were read.]")
    return "\n\n".join(parts)


def _pages(content: bytes) -> list[PageObject]:
    start = content.find(b"%PDF-", 0, HEADER_WITHIN_BYTES)
    if start < 0:
        raise Unreadable("is not a PDF." if content else "is empty.")
    try:
        reader = PdfReader(io.BytesIO(content[start:]))
        # Many files are encrypted only to restrict editing, and open with no password.
        is_locked = reader.is_encrypted and not reader.decrypt("")
        pages = [] if is_locked else list(reader.pages)
    except NotImplementedError as error:
        raise Unreadable("is encrypted in a way that cannot be read here. Save a copy without protection.") from error
    except Exception as error:  # pypdf raises errors of every kind on damaged files
        raise Unreadable(_DAMAGED) from error
    if is_locked:
        raise Unreadable("is encrypted with a password. Save a copy without one.")
    if not pages:
        raise Unreadable("has no pages.")
    return pages


def _text_of(page: PageObject) -> str:
    try:
        text = page.extract_text()
    except Exception:
        return _UNREAD
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", "", text.translate(_LOOK_ALIKES)).strip() or _BLANK
