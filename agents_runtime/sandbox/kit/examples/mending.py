"""Turns a reply into a module that defines the requested function, by changes that need no model."""

import ast
import builtins
import collections
import functools
import heapq
import itertools
import math
import re
import sys
import textwrap
import typing
from collections.abc import Iterator

from .request import Request, blocks_in, parsed

_HOMES = (math, functools, itertools, collections, heapq, typing)  # of names that are often used without an import
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def drafts_in(reply: str, request: Request) -> Iterator[str]:
    """One for each block of code that has the function. What demonstrates or tests it is left out."""
    for block in blocks_in(reply):
        if tree := parsed(textwrap.dedent(block)):
            kept = [node for node in tree.body if _defines(node, request.name, tree)]
            if named := _named(kept, request.name):
                yield ast.unparse(ast.Module(_with_imports(_with_given(_documented(named, request), request)), []))


def _documented(body: list[ast.stmt], request: Request) -> list[ast.stmt]:
    """The function gets the request's docstring, which a model need not spend tokens on."""
    for outline, node in itertools.product(request.given, body):
        if isinstance(outline, ast.FunctionDef) and isinstance(node, ast.FunctionDef) and outline.name == node.name:
            node.body[:0] = outline.body[:1] if ast.get_docstring(outline) and not ast.get_docstring(node) else []
    return body


def _defines(node: ast.stmt, name: str, tree: ast.Module) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        inside = _names(ast.Module([each for each in tree.body if isinstance(each, _DEFINITIONS)], []), ast.Load)
        needed = inside - _parameters(tree) | {name}
        return bool(_names(node, ast.Store) & needed) and not _names(node, ast.Load) & {name, "input"}
    return isinstance(node, _DEFINITIONS) and (_name_of(node) == name or not re.match("main$|[Tt]est", _name_of(node)))


def _named(body: list[ast.stmt], name: str) -> list[ast.stmt]:
    """The last function takes the requested name if nothing has it."""
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    if not name or name in _bound(body):
        return body if name or functions else []
    if not functions:
        return []
    old, functions[-1].name = functions[-1].name, name
    for node in ast.walk(ast.Module(body, [])):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = name
    return body


def _with_given(body: list[ast.stmt], request: Request) -> list[ast.stmt]:
    taken = _bound(body) | {request.name}
    return [node for node in request.given if not _bound([node]) <= taken] + body


def _with_imports(body: list[ast.stmt]) -> list[ast.stmt]:
    tree = ast.Module(body, [])
    known = {name for node in ast.walk(tree) if isinstance(node, ast.stmt) for name in _bound([node])}
    missing = _names(tree, ast.Load) - known - _names(tree, ast.Store) - _parameters(tree) - set(vars(builtins))
    lines = []
    for name in sorted(missing):
        if name in sys.stdlib_module_names:
            lines.append(f"import {name}")
        elif home := next((module for module in _HOMES if hasattr(module, name)), None):
            lines.append(f"from {home.__name__} import {name}")
    return ast.parse("\n".join(lines)).body + body


def _bound(body: list[ast.stmt]) -> set[str]:
    imports = (alias for node in body if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names)
    assigned = (name for node in body if not isinstance(node, _DEFINITIONS) for name in _names(node, ast.Store))
    return {*map(_name_of, body), *assigned, *(alias.asname or alias.name.partition(".")[0] for alias in imports)} - {
        ""
    }


def _name_of(node: ast.stmt) -> str:
    return node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else ""


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _parameters(tree: ast.AST) -> set[str]:
    return {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
