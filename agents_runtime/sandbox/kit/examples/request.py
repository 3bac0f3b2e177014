"""What a request says that can be run: the function that it names, the code that it gives, and its examples."""

import ast
import builtins
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

MAX_EXAMPLES = 30
MAX_EXPRESSION_CHARS = 2_000

_BLOCK = re.compile(r"^ *```[\w ]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_ASSERT = re.compile(r"(?:^ *|`)assert ", re.MULTILINE)
_COMMAND = re.compile(r"`(python3? [^`\n]+)` (?:must |should )?prints? `([^`]*)`")
_GIVES = re.compile(r"[ `]*(?:# *)?(?:[=-]+>|[→➞#]|==?|(?:should |must |will )?(?:returns?|gives?|be)|is)[ `:]*")
_INPUT = re.compile(r"(?:Input *:|For )(.{1,400}?)[\s,]*(?:Output *:|the (?:output|result) should be)\s*", re.DOTALL)
_WORDS = {"true": "True", "false": "False", "null": "None"}


@dataclass(frozen=True)
class Example:
    call: str  # Python expressions, all three
    expected: str
    test: str = ""  # an assert is run as written; elsewhere, fractions may be rounded


@dataclass(frozen=True)
class Request:
    name: str  # empty if it names no function
    given: tuple[ast.stmt, ...]  # imports, helpers and the function's own outline
    examples: tuple[Example, ...]
    commands: tuple[tuple[str, str], ...]  # each with what it prints

    @classmethod
    def read(cls, text: str) -> "Request":
        given = tuple(node for block in blocks_in(text) for node in _statements(block))
        outlines = [node for node in given if isinstance(node, ast.FunctionDef)]
        tests = [test for found in _ASSERT.finditer(text) if (test := _assertion(text[found.end() :]))]
        name = outlines[-1].name if outlines else _name_in(tests, text, given)
        examples = [*map(_asserted, tests), *(_described(name, text) if name else ())]
        unique = {example.call: example for example in reversed(examples)}
        commands = tuple(_COMMAND.findall(text)[:MAX_EXAMPLES])
        return cls(name, given, tuple(reversed(unique.values()))[:MAX_EXAMPLES], commands)


def blocks_in(text: str) -> list[str]:
    return _BLOCK.findall(text) or [text]


def outside_blocks(text: str) -> str:
    return _BLOCK.sub("", text).strip() if _BLOCK.search(text) else ""


def parsed(source: str) -> ast.Module | None:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(source)
    return None


def calls_in(text: str, name: str) -> Iterator[tuple[ast.Call, int]]:
    """Each call of the function whose arguments are plain values, and where it ends."""
    for found in re.finditer(rf"(?<![\w.]){re.escape(name)} ?\(", text):
        rest = text[found.start() : found.start() + MAX_EXPRESSION_CHARS]
        for end in (bracket.end() for bracket in re.finditer(r"\)", rest)):
            if isinstance(call := _expression(rest[:end]), ast.Call):
                if all(map(_is_plain, [*call.args, *(keyword.value for keyword in call.keywords)])):
                    yield call, found.start() + end
                break


def _statements(block: str) -> list[ast.stmt]:
    tree = parsed(block) or parsed(f"{block.rstrip()} pass")  # a signature may come without a body
    return [node for node in tree.body if not isinstance(node, ast.Assert | ast.Expr)] if tree else []


def _assertion(rest: str) -> ast.expr | None:
    for end in re.finditer(r"[`\n]|$", rest[:MAX_EXPRESSION_CHARS]):
        if (tree := parsed(f"assert {rest[: end.start()]}")) and isinstance(first := tree.body[0], ast.Assert):
            return first.test
    return None


def _name_in(tests: list[ast.expr], text: str, given: tuple[ast.stmt, ...]) -> str:
    """The innermost call of a test, as in `set(shared(a, b))`. Failing that, the first call that is given a result."""
    for test in tests:
        subject = test.left if isinstance(test, ast.Compare) else test
        called = [n.func.id for n in ast.walk(subject) if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)]
        imported = {alias.name for node in given if isinstance(node, ast.ImportFrom) for alias in node.names}
        if own := [name for name in called if name not in imported]:
            return next((name for name in own if not hasattr(builtins, name)), own[-1])
    return next((name for name in re.findall(r"(?<![\w.])([A-Za-z_]\w*)\(", text) if any(_described(name, text))), "")


def _asserted(test: ast.expr) -> Example:
    if isinstance(test, ast.Compare) and [type(operator) for operator in test.ops] == [ast.Eq]:
        return Example(ast.unparse(test.left), ast.unparse(test.comparators[0]), ast.unparse(test))
    return Example(ast.unparse(test), "True", ast.unparse(test))


def _described(name: str, text: str) -> Iterator[Example]:
    for call, end in calls_in(text, name):
        line, rest = text[:end].rpartition("\n")[2], text[end:]
        if "assert " in line:
            continue
        gives = _GIVES.match(rest) or (re.match(r" *\n *", rest) if line.lstrip().startswith(">>>") else None)
        if gives and (value := _value(rest[gives.end() :])):
            yield Example(ast.unparse(call), value)
    for found in _INPUT.finditer(text):
        arguments = re.sub(r"(^|[,\n])\s*\w+ *[=:] *", r"\1", found[1].strip())
        spelled = _expression(f"{name}({arguments})") or _expression(f"{name}({arguments.replace(chr(10), ',')})")
        is_call = isinstance(spelled, ast.Call) and all(map(_is_plain, spelled.args))
        if spelled and is_call and (value := _value(text[found.end() :])):
            yield Example(ast.unparse(spelled), value)


def _value(rest: str) -> str:
    """The plain value that the text begins with, if it ends its line, sentence or quotation."""
    rest = re.sub(r"^(true|false|null)\b", lambda word: _WORDS[word[0]], rest[:MAX_EXPRESSION_CHARS])
    for end in re.finditer(r"[.,;]?(?:[`\n]|$)|[.;] |, (?=[a-z])| +(?:[#(]|and\b|because\b)", rest):
        if (node := _expression(rest[: end.start()])) and _is_plain(node):
            return ast.unparse(node)
    return ""


def _expression(source: str) -> ast.expr | None:
    tree = parsed(source.strip())
    return tree.body[0].value if tree and len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr) else None


def _is_plain(node: ast.expr) -> bool:
    with suppress(ValueError, TypeError, RecursionError):
        ast.literal_eval(node)
        return True
    return False
