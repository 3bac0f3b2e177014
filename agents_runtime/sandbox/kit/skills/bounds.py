"""Finds loops and recursion that plainly never end. The limit on time catches the rest."""

import ast
import graphlib
from collections.abc import Iterator, Sequence

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_LOOPS = (ast.For, ast.While)
_ENDLESS = {"count": range(3), "cycle": range(2), "repeat": range(2)}  # of itertools, by the number of arguments


def endless(tree: ast.Module) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, _LOOPS) and not _has_exit(node.body):
            if isinstance(node, ast.While) and not _may_change(node):
                yield node.lineno, "This loop never ends: nothing in it changes its condition or leaves it."
            elif isinstance(node, ast.For) and _is_endless(node.iter):
                yield node.lineno, "This loop never ends: its items are endless, and nothing leaves it."
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    try:
        graphlib.TopologicalSorter({name: set(_sure_calls(each.body)) for name, each in functions.items()}).prepare()
    except graphlib.CycleError as error:
        name = error.args[1][0]
        yield functions[name].lineno, f"{name} calls itself without end. Give it a case that returns first."


def _has_exit(nodes: Sequence[ast.AST], *, breaks_count: bool = True) -> bool:
    return any(
        isinstance(node, ast.Return | ast.Raise | ast.Yield)
        or (breaks_count and isinstance(node, ast.Break))
        or _has_exit([*ast.iter_child_nodes(node)], breaks_count=breaks_count and not isinstance(node, _LOOPS))
        for node in nodes
        if not isinstance(node, _FUNCTIONS)
    )


def _may_change(loop: ast.While) -> bool:
    """Any call might, since it can change a list or a name outside itself."""
    if isinstance(loop.test, ast.Constant):
        return not loop.test.value
    read = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    return any(
        isinstance(node, ast.Call)
        or (isinstance(node, ast.Name) and node.id in read and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load))
        for node in ast.walk(loop)
    )


def _is_endless(items: ast.expr) -> bool:
    if not isinstance(items, ast.Call):
        return False
    name = ast.unparse(items.func).removeprefix("itertools.")
    return len(items.args) + len(items.keywords) in _ENDLESS.get(name, ())


def _sure_calls(body: Sequence[ast.stmt]) -> Iterator[str]:
    """The functions that are called whatever the arguments."""
    for statement in body:
        if isinstance(statement, ast.Return | ast.Expr | ast.Assign | ast.AugAssign | ast.AnnAssign):
            yield from _calls_in(statement)
        if _has_exit([statement]):
            return


def _calls_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        yield node.func.id
    if isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp | ast.Subscript | ast.List | ast.Tuple | ast.stmt):
        for child in ast.iter_child_nodes(node):
            yield from _calls_in(child)
