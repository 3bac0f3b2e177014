"""Reads a skill without running it. This turns away careless code; the sandbox is what contains hostile code."""

import ast
import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from . import bounds
from .library import Skill, spelling_of

IMPORTS = frozenset(
    (
        *("__future__", "base64", "binascii", "bisect", "calendar", "cmath", "collections", "colorsys", "copy", "csv"),
        *("dataclasses", "datetime", "decimal", "difflib", "enum", "fractions", "functools", "hashlib", "heapq"),
        *("hmac", "html", "ipaddress", "itertools", "json", "math", "numbers", "operator", "random", "re"),
        *("statistics", "string", "struct", "textwrap", "typing", "unicodedata", "urllib.parse", "uuid", "zlib"),
        *("skills", "web"),
    )
)
_NAMES = {"eval", "exec", "compile", "open", "input", "breakpoint", "globals", "__import__", "__builtins__"}
_ATTRIBUTES = {"__builtins__", "__globals__", "__subclasses__", "__code__", "__loader__", "f_back", "f_globals"}


def faults(skill: Skill) -> Iterator[str]:
    sources = {"the code": skill["code"]}
    sources |= {f"test {number}": test["code"] for number, test in enumerate(skill["tests"], 1) if "code" in test}
    for label, source in sources.items():
        try:
            tree = ast.parse(source)
            found = sorted({*_forbidden(tree, has_hosts=bool(skill["hosts"])), *bounds.endless(tree)})
        except SyntaxError as error:
            yield f"Line {error.lineno} of {label}: This is not valid Python ({error.msg})."
            continue
        except (RecursionError, MemoryError, ValueError):
            yield f"{label.capitalize()} cannot be read as Python. Simplify it."
            continue
        yield from (f"Line {line} of {label}: {message}" for line, message in found)
        if label == "the code":
            yield from _mismatches(tree, skill)
    yield from _bandit(sources)


def _forbidden(tree: ast.Module, *, has_hosts: bool) -> Iterator[tuple[int, str]]:
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}  # a parameter may be called `input`
    own |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for module in _imported(node):
                if not any(f"{module}.".startswith(f"{allowed}.") for allowed in IMPORTS):
                    yield node.lineno, f"{module} may not be imported. Choose from: {', '.join(sorted(IMPORTS))}."
                elif module.partition(".")[0] == "web" and not has_hosts:
                    yield node.lineno, "Only a skill that names its hosts may import web."
        elif isinstance(node, ast.Name) and node.id in _NAMES - own:
            yield node.lineno, f"{node.id} may not be used. A skill takes arguments and returns a value."
        elif isinstance(node, ast.Attribute) and node.attr in _ATTRIBUTES:
            yield node.lineno, f"{node.attr} may not be used."


def _imported(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names]


def _mismatches(tree: ast.Module, skill: Skill) -> Iterator[str]:
    """Between the code and its JSON description."""
    names = [parameter["name"] for parameter in skill["parameters"]]
    functions = {node.name: node.args for node in tree.body if isinstance(node, ast.FunctionDef)}
    if takes := functions.get(spelling_of(skill["name"], functions)):
        accepted = [each.arg for each in takes.args]
        if len(accepted) - len(takes.defaults) <= len(names) and all(
            spelling_of(name, accepted) in accepted for name in names
        ):
            return
    yield f"The code must define this function: def {skill['name']}({', '.join(names)})"


def _bandit(sources: Mapping[str, str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for label, source in sources.items():
            Path(folder, f"{label}.py").write_text(source, encoding="utf-8")
        options = ("--quiet", "--format", "json", "--severity-level", "medium", "--ignore-nosec", "--recursive")
        report = subprocess.run(("bandit", *options, folder), stdout=subprocess.PIPE, check=False).stdout
    for issue in json.loads(report)["results"]:
        place = f"Line {issue['line_number']} of {Path(issue['filename']).stem}"
        yield f"{place}: {issue['issue_text']} (bandit {issue['test_id']})"
