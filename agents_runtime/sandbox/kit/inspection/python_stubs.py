"""Tells a Python function that was left unwritten from one that is meant to do nothing."""

import ast
import re
from collections.abc import Iterator, Mapping

from .. import project
from . import faults
from .faults import Fault

Function = ast.FunctionDef | ast.AsyncFunctionDef

_INTERFACE = re.compile(r"\b(Protocol|ABC|ABCMeta)\b|^(Null|Abstract|Base)[A-Z]")
_DECLARES = re.compile(r"abstract|overload|override|group|callback|singledispatch|setter")
_APOLOGY = re.compile(
    r"(print\(|return )'(?i:[\w ]*(not (yet )?implemented|coming soon)[\w ]*|todo: implement.*)[.!]*'\)?"
)
_HOOK = re.compile(r"__\w+__|log_\w+|close|flush|emptyline|handle_error|server_activate|(setUp|tearDown)\w*")


def find(path: str, trees: Mapping[str, ast.Module], comments: list[tuple[int, str]]) -> Iterator[Fault]:
    for owner in ast.walk(trees[path]):
        for function in ast.iter_child_nodes(owner):
            if isinstance(function, Function) and (body := _body_of(function)):
                if _may_be_bare(path, function, owner, trees):
                    continue
                last = function.end_lineno or function.lineno
                notes = [comment for line, comment in comments if function.lineno <= line <= last]
                if re.search(r"TODO|^(Do(es)? nothing|No-?op)", docstring := ast.get_docstring(function) or ""):
                    notes.append(docstring)
                yield from faults.stub(path, function.lineno, function.name, body=body, notes=notes)


def is_blank(path: str, tree: ast.Module) -> bool:
    return all(map(_is_filler, tree.body)) and not path.endswith(("__init__.py", "conftest.py"))


def _body_of(function: Function) -> str | None:
    match [node for node in function.body if not _is_filler(node)]:
        case []:
            return "empty"
        case [ast.Raise(exc=ast.expr() as raised)] if re.search(r"(?i)not ?(yet )?implemented", ast.unparse(raised)):
            return None if re.search(r"(?i)support|subclass", ast.unparse(raised)) else "refuses"
        case [ast.Expr() | ast.Return() as only] if _APOLOGY.fullmatch(ast.unparse(only)):
            return "refuses"
        case [ast.Return(value=None | ast.Constant() | ast.List(elts=[]) | ast.Dict(keys=[]))]:
            return "constant"
    return None


def _is_filler(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _may_be_bare(path: str, function: Function, owner: ast.AST, trees: Mapping[str, ast.Module]) -> bool:
    if project.serves_tests(path):
        return not function.name.startswith("test")  # the rest are fakes and fixtures
    if any(_DECLARES.search(ast.unparse(each).partition("(")[0]) for each in function.decorator_list):
        return True
    if not isinstance(owner, ast.ClassDef):
        return isinstance(owner, ast.ExceptHandler | ast.If)  # a stand-in for something that this system lacks
    heritage = [owner.name, *map(ast.unparse, [*owner.bases, *owner.keywords])]
    if _HOOK.fullmatch(function.name) or any(map(_INTERFACE.search, heritage)):
        return True
    classes = (node for tree in trees.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    return any(
        any(ast.unparse(base).rpartition(".")[2] == owner.name for base in each.bases)
        and any(isinstance(node, Function) and node.name == function.name for node in each.body)
        for each in classes
    )
