"""Small changes to a draft that is nearly right: one operator, bound, name or result at a time."""

import ast
from collections.abc import Iterator

_KIN: tuple[tuple[type[ast.AST], ...], ...] = (
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
    (ast.Div, ast.FloorDiv),
)
_TWINS = [("min", "max"), ("any", "all"), ("lower", "upper"), ("find", "rfind"), ("append", "extend")]
_OTHER = {name: other for pair in _TWINS for name, other in (pair, pair[::-1])}
_RESULTS = ("sorted({})", "list({})", "tuple({})", "dict({})", "int({})", "str({})", "bool({})", "abs({})", "len({})")


def of(code: str) -> Iterator[str]:
    tree = ast.parse(code)
    for parent in list(ast.walk(tree)):
        for field, held in ast.iter_fields(parent):
            for index, node in enumerate(held if isinstance(held, list) else [held]):
                for other in _others(node, parent):
                    changed = [*held[:index], other, *held[index + 1 :]] if isinstance(held, list) else other
                    setattr(parent, field, changed)
                    yield ast.unparse(tree)
                setattr(parent, field, held)


def _others(node: object, parent: ast.AST) -> Iterator[object]:
    yield from (kind() for kin in _KIN if type(node) in kin for kind in kin if kind is not type(node))
    if isinstance(node, str) and isinstance(parent, ast.Name | ast.Attribute) and node in _OTHER:
        yield _OTHER[node]
    if not isinstance(node, ast.expr):
        return
    forms: list[str] = []
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    elif isinstance(parent, ast.Call) and ast.unparse(parent.func) == "range" and node in parent.args:
        forms = ["({}) + 1", "({}) - 1"]
    elif isinstance(parent, ast.If | ast.While | ast.comprehension) and isinstance(node, ast.Compare | ast.Call):
        forms = ["not ({})"]
    if isinstance(parent, ast.Return) and not isinstance(node, ast.Constant):
        forms = [*_RESULTS, "not ({})", "({})[::-1]"]
    yield from (ast.parse(form.format(ast.unparse(node)), mode="eval").body for form in forms)
