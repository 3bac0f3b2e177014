"""Follows a Python file's imports to the project's files, the standard library and the installed packages."""

import ast
import importlib
import posixpath
import sys
from collections.abc import Collection, Iterator, Mapping
from importlib.machinery import PathFinder

from .. import project
from .faults import Fault

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ACT_WHEN_IMPORTED = {"antigravity", "this", "idlelib", "turtledemo"}


class Modules:
    def __init__(self, trees: Mapping[str, ast.Module], present: Collection[str], pending: Collection[str]) -> None:
        self._trees = trees
        self._files = {*present, *pending}

    def faults_in(self, path: str) -> Iterator[Fault]:
        tree = self._trees[path]
        whole: dict[str, str] = {}  # the project's files that are imported whole, by the name that they get
        for node in _unconditional_imports(tree):
            for alias in node.names:
                if isinstance(node, ast.Import):
                    problem = self._problem(path, alias.name, 0, None)
                    if "." not in alias.name and (found := self._find(path, alias.name, 0)):
                        whole[alias.asname or alias.name] = found
                else:
                    problem = self._problem(path, node.module or "", node.level, alias.name)
                if problem:
                    yield Fault(path, node.lineno, "import", problem)
        yield from self._missing_attributes(path, whole)

    def remedy_for(self, name: str, path: str) -> str:
        for other, tree in self._trees.items():
            if other != path and project.is_program(other) and name in _definitions(tree):
                return f"Add `from {other.removesuffix('.py').replace('/', '.')} import {name}`."
        if name in sys.stdlib_module_names or f"{name}.py" in self._files - {path}:
            return f"Add `import {name}`."
        return "Define it or import it."

    def _problem(self, path: str, module: str, level: int, name: str | None) -> str | None:
        found = self._find(path, module, level)
        if found is None:
            return _outside_problem(module, name) if not level else f"there is no module '{module}' here. Correct it."
        if name is None or name == "*" or self._find(path, f"{module}.{name}".lstrip("."), level):
            return None
        if found == path and not path.endswith("__init__.py"):
            return "the file imports from itself. Remove that line."
        return self._lacks(found, name) if found in self._files else f"there is no {found}/{name}.py. Correct it."

    def _lacks(self, file: str, name: str) -> str | None:
        if (tree := self._trees.get(file)) is None or name.startswith("__"):
            return None
        names = set(_bound_names(tree))
        if names & {name, "*", "__getattr__"}:
            return None
        return f"{file} does not define '{name}'. It defines: {', '.join(_definitions(tree)[:12]) or 'nothing'}."

    def _missing_attributes(self, path: str, whole: dict[str, str]) -> Iterator[Fault]:
        nodes = list(ast.walk(self._trees[path]))
        rebound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        rebound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        rebound |= {node.name for node in nodes if isinstance(node, _DEFINITIONS)}
        rebound |= {
            each.asname or each.name for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names
        }
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        settled = {ast.unparse(node) for node in attributes if isinstance(node.ctx, ast.Store)}
        for node in attributes:
            if isinstance(node.value, ast.Name) and node.value.id in whole.keys() - rebound:
                file, use = whole[node.value.id], ast.unparse(node)
                if use not in settled and not file.endswith("__init__.py") and (lack := self._lacks(file, node.attr)):
                    settled.add(use)
                    yield Fault(path, node.lineno, "import", lack)

    def _find(self, path: str, module: str, level: int) -> str | None:
        """The project's file for a module, or its folder if it has no __init__.py."""
        folders = path.split("/")[:-1]
        above = ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        if level:
            roots = above[level - 1 : level]
        elif is_standard:  # only a script's neighbour hides the standard library; a package's module does not
            roots = [] if posixpath.join(above[0], "__init__.py") in self._files else above[:1]
        else:
            roots = [*above, "src"]
        stems = [posixpath.join(root, *module.split(".")).rstrip("/") for root in roots]
        for file in (file for stem in stems for file in (posixpath.join(stem, "__init__.py"), f"{stem}.py")):
            if file in self._files:
                return file
        is_folder = (stem for stem in stems if any(file.startswith(f"{stem}/") for file in self._files))
        return None if is_standard and not level else next(is_folder, None)


def _outside_problem(module: str, name: str | None) -> str | None:
    top = module.partition(".")[0]
    if top not in sys.stdlib_module_names:
        if PathFinder.find_spec(top, [*sys.path, project.PYTHON_PACKAGES]):
            return None
        return f"there is no module '{module}' in the project, and it is not installed. Use the standard library."
    if top in _ACT_WHEN_IMPORTED or "__main__" in (name, *module.split(".")):
        return None
    try:
        loaded = importlib.import_module(module)
        if name and name != "*" and not hasattr(loaded, name):
            importlib.import_module(f"{module}.{name}")
    except ImportError:
        return f"the standard library has no '{module}{f'.{name}' if name else ''}' here. Correct the import."
    return None


def _unconditional_imports(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """An import under `try` or `if` may be for a package that is optional, or for another system."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    is_guard = isinstance(node, ast.If) and "__name__" not in ast.unparse(node.test)
    if isinstance(node, ast.Try):
        is_guard = any(not each.type or _catches_imports(ast.unparse(each.type)) for each in node.handlers)
    if not is_guard:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _unconditional_imports(child)


def _catches_imports(caught: str) -> bool:
    return any(name in caught for name in ("ImportError", "ModuleNotFoundError", "Exception"))


def _definitions(tree: ast.Module) -> list[str]:
    assigned = [each for node in tree.body if isinstance(node, ast.Assign) for each in node.targets]
    constants = [each.id for each in assigned if isinstance(each, ast.Name) and each.id.isupper()]
    return [*(node.name for node in tree.body if isinstance(node, _DEFINITIONS)), *constants]


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
        yield from (name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names)
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store):
            yield node.id
        elif node.id == "globals":
            yield "*"
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child)
