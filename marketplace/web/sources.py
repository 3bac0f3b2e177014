"""A file, or the difference between two versions of it, as numbered and highlighted lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.utils.safestring import SafeString, mark_safe

from agents_runtime.core.events import FileRef
from agents_runtime.core.text import printable
from marketplace.catalog.differences import Difference, Line, compared
from marketplace.runs import files
from marketplace.web.highlighting import highlighted

MAX_SHOWN_BYTES = 300_000
MAX_SHOWN_LINES = 5_000
MAX_COMPARED_LINES = 2_000  # comparing is quadratic at best


@dataclass(frozen=True)
class Text:
    text: str = ""
    is_binary: bool = False
    is_cut: bool = False

    @property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []


@dataclass(frozen=True)
class Shown(Difference):
    """Its lines hold highlighted HTML, marked as safe."""

    note: str = ""


def text_of(file: FileRef | None) -> Text:
    content = files.read(file) if file else b""
    start = content[:MAX_SHOWN_BYTES]
    if b"\0" in start:
        return Text(is_binary=True)
    *lines, rest = printable(start.decode("utf-8-sig", errors="replace")).split("\n", MAX_SHOWN_LINES)
    if len(lines) == MAX_SHOWN_LINES and rest:
        return Text("\n".join(lines), is_cut=True)
    return Text("\n".join([*lines, rest]), is_cut=len(content) > len(start))


def whole(path: str, file: FileRef | None) -> Shown:
    source = text_of(file)
    if source.is_binary:
        return Shown([], note="This is not a text file, so it is not shown.")
    lines = [Line("same", html, new=number) for number, html in enumerate(_coloured(path, source), 1)]
    if source.is_cut:
        return Shown(lines, note="This file is long, so only its beginning is shown.")
    return Shown(lines, note="" if lines else "This file is empty.")


def difference(path: str, before: FileRef | None, after: FileRef | None) -> Shown:
    if before == after:
        return Shown([], note="This step wrote the file again and changed nothing.")
    old, new = text_of(before), text_of(after)
    if old.is_binary or new.is_binary:
        return Shown([], note="This is not a text file, so its changes are not shown.")
    if old.is_cut or new.is_cut or min(len(old.lines), len(new.lines)) > MAX_COMPARED_LINES:
        return Shown([], note="This file is too long to compare. Choose Whole file to read it.")
    lines = list(_compared(path, old, new))
    return Shown(lines, note="" if lines else "No line differs: the file is empty, or only its line endings changed.")


def _compared(path: str, old: Text, new: Text) -> Iterator[Line]:
    old_html, new_html = _coloured(path, old), _coloured(path, new)
    for line in compared(old.lines, new.lines):
        html = new_html[line.new - 1] if line.new else old_html[line.old - 1] if line.old else SafeString(line.text)
        yield replace(line, text=html)


def _coloured(path: str, source: Text) -> list[SafeString]:
    html = highlighted(source.text, path.rpartition(".")[2])
    return [mark_safe(line) for line in html.split("\n")[: len(source.lines)]]
