"""A fault, and the wording of the placeholders that every language shares."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["syntax", "import", "name", "placeholder", "leftover"]

_TODO = re.compile(r"^\W*(FIXME\b|TODO\b(?![ -]?(?i:list|item|app|entr|task))|(?i:todo:? (implement|write)))")
_GAP = re.compile(
    r"^\W*(todo\W+)?("
    r"((add|put|write|insert) )?(your|the actual) (\w+ ){0,2}(code|logic|implementation) (goes )?here"
    r"|(\w+ ){0,3}(code|logic|implementation) (goes|would go|will go) here"
    r"|implement (this|me)( \w+)?\W*$|to be implemented|not (yet )?implemented( yet)?\W*$"
    r"|placeholder for (the )?(\w+ ){0,3}(code|logic|implementation))",
    re.I,
)
_ELISION = re.compile(
    r"^\W*(\.\.\.\W*(the )?(rest of|existing|previous|remaining) (\w+ ){0,2}(code|functions|methods|file)"
    r"|(the )?(rest of|existing|previous|earlier|other) (\w+ ){0,2}(code|functions|methods|file) "
    r"(\w+ )?(unchanged|the same|as before|as they are))",
    re.I,
)
_DELIBERATE = re.compile(
    r"intentional|deliberate|on purpose|no-?op|nothing|silenc|suppress|ignor|overrid|optional", re.I
)
_DOES_NOTHING = re.compile(r"_+|.*(no_?op|nothing|ignore|silen[ct]|quiet|dummy|null).*", re.I)


@dataclass(frozen=True, order=True)
class Fault:
    path: str
    line: int
    kind: Kind
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


def stub(path: str, line: int, name: str, *, body: str, notes: list[str]) -> Iterator[Fault]:
    """For a function whose `body` is "empty", "refuses" to work, or returns a "constant". `notes` are its comments."""
    is_owed = any(_TODO.search(note) or _GAP.search(note) for note in notes)
    is_meant = _DOES_NOTHING.fullmatch(name) or any(_DELIBERATE.search(note) for note in notes)
    if is_owed or body == "refuses" or (body == "empty" and not is_meant):
        yield Fault(path, line, "placeholder", f"{name}() is only a placeholder. Write its real code.")


def in_comments(path: str, text: str, comments: Iterable[tuple[int, str]]) -> Iterator[Fault]:
    lines = text.split("\n")
    for line, comment in comments:
        if _ELISION.search(comment) or _GAP.search(comment):
            quoted = repr(" ".join(comment.strip("#/* ").split())[:60])
            if _ELISION.search(comment) or not _has_code_below(lines, line):
                yield Fault(path, line, "placeholder", f"the comment {quoted} stands in for code. Write that code.")
            else:
                yield Fault(path, line, "leftover", f"the comment {quoted} is a placeholder. Replace or remove it.")


def _has_code_below(lines: list[str], line: int) -> bool:
    here, *below = lines[line - 1 :] or [""]
    following = next((each for each in below if each.strip() and not each.lstrip().startswith(("#", "//"))), "")
    indents = [len(each) - len(each.lstrip()) for each in (here, following)]
    return bool(following) and indents[1] >= indents[0] and not following.lstrip().startswith(("}", "</"))
