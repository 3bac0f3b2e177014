"""Finds the tests that assert something which could turn out false. js/assertions.cjs does the same for Node."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Mapping

Function = ast.FunctionDef | ast.AsyncFunctionDef

_COMPARES = re.compile(r"assert(?!_)\w*")
_EXPECTS = re.compile(r"assert_\w+|assert(Raises|Warns|Logs)\w*|raises|warns|fail")
_ONE_OPERAND = re.compile(r"assert(True|False|IsNone|IsNotNone)")
_LOOKS_OUTSIDE = {"open", "eval", "exec", "input", "__import__", "globals"}


def asserting_lines(sources: Mapping[str, str]) -> dict[str, set[int]]:
    """For each file, the lines of the functions that assert, themselves or through a helper. 0 is the whole file."""
    trees = {path: tree for path, text in sources.items() if (tree := _parsed(text))}
    functions = [(path, node) for path, tree in trees.items() for node in ast.walk(tree) if isinstance(node, Function)]
    helpers: set[str] = set()
    while found := {each.name for _, each in functions if each.name not in helpers and _asserts(each, helpers)}:
        helpers |= found
    lines: dict[str, set[int]] = {path: {0} if _asserts(tree, helpers) else set() for path, tree in trees.items()}
    for path, function in functions:
        if _asserts(function, helpers):
            lines[path] |= {function.lineno, *(each.lineno for each in function.decorator_list)}
    return lines


def is_script_of_checks(text: str) -> bool:
    """Whether a file with no test functions makes assertions when it is run."""
    tree = _parsed(text)
    statements = [node for node in (tree.body if tree else []) if not isinstance(node, Function | ast.ClassDef)]
    helpers = {node.name for node in (tree.body if tree else []) if isinstance(node, Function) and _asserts(node, ())}
    return _asserts(ast.Module(statements, []), helpers)


def _parsed(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _asserts(scope: ast.AST, helpers: Collection[str]) -> bool:
    constants = _constants(scope)
    for node in _heeded(scope):
        if isinstance(node, ast.Try) and any(_raises(each) for each in node.body + node.orelse):
            return True  # the long way to expect an exception
        if isinstance(node, ast.Assert) and _can_be_false(node.test, constants):
            return True
        if (
            isinstance(node, ast.If)
            and _can_be_false(node.test, constants)
            and any(map(_raises, node.body + node.orelse))
        ):
            return True
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            operands = node.args[: 1 if _ONE_OPERAND.fullmatch(name) else 2] or [each.value for each in node.keywords]
            if name in helpers or _EXPECTS.fullmatch(name):
                return True
            if (
                _COMPARES.fullmatch(name)
                and _differ(operands)
                and any(_can_be_false(each, constants) for each in operands)
            ):
                return True
    return False


def _heeded(scope: ast.AST) -> Iterator[ast.AST]:
    """Every node, but for those whose failure an `except` would swallow."""
    nodes = [scope]
    for node in nodes:
        yield node
        swallowed = node.body if isinstance(node, ast.Try) and any(map(_swallows, node.handlers)) else []
        nodes += [child for child in ast.iter_child_nodes(node) if child not in swallowed]


def _swallows(handler: ast.ExceptHandler) -> bool:
    is_broad = not handler.type or re.search(r"\b(AssertionError|(Base)?Exception)\b", ast.unparse(handler.type))
    return bool(is_broad) and not any(map(_raises, handler.body))


def _raises(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) or ast.unparse(statement).startswith(("assert False", "sys.exit(1"))


def _differ(operands: list[ast.expr]) -> bool:
    """`x == x` holds whatever x is, though `f() == f()` need not."""
    calls = any(isinstance(node, ast.Call) for operand in operands for node in ast.walk(operand))
    return calls or len(operands) < 2 or len(set(map(ast.dump, operands))) > 1


def _can_be_false(test: ast.expr, constants: Collection[str]) -> bool:
    match test:
        case ast.BoolOp(op=ast.Or(), values=values) if any(
            isinstance(each, ast.Constant) and each.value for each in values
        ):
            return False
        case ast.Compare(left=left, comparators=others) if not _differ([left, *others]):
            return False
    return _varies(test, constants)


def _varies(value: ast.AST, constants: Collection[str]) -> bool:
    names = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
    return any(name not in constants and (name in _LOOKS_OUTSIDE or not hasattr(builtins, name)) for name in names)


def _constants(scope: ast.AST) -> set[str]:
    """The names that are given one plain value and never another. A list does not count: the program may fill it."""
    nodes = list(ast.walk(scope))
    stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    constants: set[str] = set()
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if stored.count(name) == 1:
                is_mutable = any(isinstance(each, ast.List | ast.Dict | ast.Set | ast.Call) for each in ast.walk(value))
                if not is_mutable and not _varies(value, constants):
                    constants.add(name)
    return constants
