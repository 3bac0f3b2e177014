"""Finds the named parts of Python and JavaScript source, even where some of it does not parse. Nothing is run."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_BYTES = 128 * 1024  # parsing cannot be timed out
MAX_INDENT = 200

Kind = Literal["import", "function", "class", "value", "other"]

_LANGUAGES = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript"}
_IMPORTS = {"import_statement", "import_from_statement", "future_import_statement"}
_FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration", "method_definition"),
    *("arrow_function", "function_expression"),
}
_CLASSES = {"class_definition", "class_declaration"}
_BLOCKS = {"block", "statement_block", "class_body"}
_KEYWORDS = {b"import", b"from", b"as", b"const", b"let", b"var", b"require"}


@dataclass(frozen=True)
class Part:
    """One statement, at the top of a file or in a class. Offsets count bytes, and `start` takes in its indentation."""

    kind: Kind
    name: str
    start: int
    end: int
    body_start: int | None = None
    summary: str = ""  # the first line of its docstring
    members: tuple["Part", ...] = ()


@dataclass(frozen=True)
class Source:
    path: str
    code: bytes
    parts: tuple[Part, ...]
    root: "Node"

    def text(self, part: Part) -> bytes:
        return self.code[part.start : part.end]

    @property
    def has_statements(self) -> bool:
        """Whether it does anything but name things. A docstring does not count."""
        return any(part.kind == "other" and not self.text(part).startswith((b'"', b"'")) for part in self.parts)

    def words(self, *, imports: bool) -> set[bytes]:
        """Those of its imports, or those of all the rest."""
        texts = (self.text(part) for part in self.parts if (part.kind == "import") == imports)
        return set(re.findall(rb"\w+", b" ".join(texts))) - _KEYWORDS

    def inner_functions(self) -> list[Part]:
        """Methods, and the functions inside another or inside a wrapper."""
        found, pending = [], list(self.root.named_children)
        while pending:
            pending += (node := pending.pop()).named_children
            if node.type in _BLOCKS:
                found += [part for part in _parts(node, self.code, in_class=True) if part.kind == "function"]
        return found


def parse(text: str, path: str) -> Source | None:
    """None for a file in another language, or too large."""
    language = _LANGUAGES.get(PurePosixPath(path).suffix)
    if language is None or len(code := text.encode()) > MAX_BYTES:
        return None
    from tree_sitter import Parser

    root = Parser(_grammar(language)).parse(code).root_node
    return Source(path, code, tuple(_parts(root, code, in_class=False)), root)


def definitions(parts: Sequence[Part]) -> list[str]:
    """The names of the functions and classes, and of methods as `Class.method`."""
    named = [part for part in parts if part.kind in ("function", "class")]
    return [name for part in named for name in (part.name, *(f"{part.name}.{m}" for m in definitions(part.members)))]


@functools.cache
def _grammar(language: str) -> "Language":
    import tree_sitter_javascript
    import tree_sitter_python
    from tree_sitter import Language

    return Language((tree_sitter_python if language == "python" else tree_sitter_javascript).language())


def _parts(parent: "Node", source: bytes, *, in_class: bool) -> Iterator[Part]:
    for statement in parent.named_children:
        if statement.type in ("comment", "hash_bang_line", "empty_statement"):
            continue
        before = source[max(0, statement.start_byte - MAX_INDENT) : statement.start_byte].rpartition(b"\n")[2]
        start = statement.start_byte - (0 if before.strip() else len(before))
        name, defined = _named(statement)
        kind = _kind(defined, name)
        body = defined.child_by_field_name("body") if kind in ("function", "class") else None
        members = _parts(body, source, in_class=True) if body and kind == "class" and not in_class else ()
        yield Part(kind, name, start, statement.end_byte, body and body.start_byte, _summary(body), tuple(members))


def _named(statement: "Node") -> tuple[str, "Node"]:
    """The name that a statement binds, and what it binds it to."""
    node = statement.child_by_field_name("definition") or statement.child_by_field_name("declaration") or statement
    if node.type in ("expression_statement", "lexical_declaration", "variable_declaration"):
        node = node.named_children[0] if node.named_child_count == 1 else node
    if node.type in ("assignment", "assignment_expression"):
        return _text(node.child_by_field_name("left")), node.child_by_field_name("right") or node
    if node.type in _IMPORTS:
        return "", node
    return _text(node.child_by_field_name("name")), node.child_by_field_name("value") or node


def _kind(defined: "Node", name: str) -> Kind:
    if defined.type in _IMPORTS or (defined.type == "call_expression" and _text(defined).startswith("require(")):
        return "import"
    if not name:
        return "other"
    return "function" if defined.type in _FUNCTIONS else "class" if defined.type in _CLASSES else "value"


def _summary(body: "Node | None") -> str:
    first = _text(body.named_children[0]) if body and body.named_children else ""
    return first.strip("\"' \r\n").partition("\n")[0].strip() if first.startswith(('"""', "'''")) else ""


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
