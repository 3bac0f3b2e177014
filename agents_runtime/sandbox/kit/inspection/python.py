"""Faults in Python files."""

import ast
import importlib
import io
import tokenize
import warnings
from collections.abc import Collection, Iterator

from .. import project
from . import faults, python_stubs
from .faults import Fault
from .python_imports import Modules

_UNDEFINED = ("UndefinedName", "UndefinedLocal", "UndefinedExport")


def inspect(paths: Collection[str], present: Collection[str], pending: Collection[str]) -> Iterator[Fault]:
    warnings.simplefilter("ignore")
    trees: dict[str, ast.Module] = {}
    for path in (path for path in present if path.endswith(".py") and (path in paths or project.is_own(path))):
        try:
            tree = ast.parse(project.read(path), path)
            compile(tree, path, "exec", dont_inherit=True)  # which alone objects to a `return` outside a function
            trees[path] = tree
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if path in paths:
                yield _syntax_fault(path, error)
    modules = Modules(trees, present, pending)
    for path in (path for path in paths if path in trees):
        text = project.read(path)
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        comments = [(token.start[0], token.string) for token in tokens if token.type == tokenize.COMMENT]
        if python_stubs.is_blank(path, trees[path]):
            yield Fault(path, 0, "placeholder", "the file holds no code. Write its code.")
        yield from modules.faults_in(path)
        yield from _undefined_names(path, trees[path], modules)
        yield from python_stubs.find(path, trees, comments)
        yield from faults.in_comments(path, text, comments)


def _syntax_fault(path: str, error: Exception) -> Fault:
    if not isinstance(error, SyntaxError):
        return Fault(path, 0, "syntax", "it is nested too deeply to be read as Python. Simplify it.")
    shown = f" in `{error.text.strip()[:80]}`" if error.text and error.text.strip() else ""
    return Fault(path, error.lineno or 0, "syntax", f"syntax error: {error.msg}{shown}. Correct it.")


def _undefined_names(path: str, tree: ast.Module, modules: Modules) -> Iterator[Fault]:
    checker = importlib.import_module("pyflakes.checker")  # the sandbox has it; AgentStore's own environment does not
    seen = set()
    for message in sorted(checker.Checker(tree, path).messages, key=lambda message: message.lineno):
        if type(message).__name__ in _UNDEFINED and (name := message.message_args[0]) not in seen:
            seen.add(name)
            if type(message).__name__ == "UndefinedLocal":
                remedy = f"It is assigned later in the function: add `global {name}`, or pass it in."
            else:
                remedy = modules.remedy_for(name, path)
            yield Fault(path, message.lineno, "name", f"undefined name '{name}'. {remedy}")
