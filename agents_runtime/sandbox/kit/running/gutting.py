"""Takes the work out of a program and leaves its names, so that tests which still pass cannot be testing it."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import node, project
from ..pages import Page

_DEFINES = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_HANDLER = re.compile(r"""\son[a-z]+=("[^"]*"|'[^']*')""")


@contextmanager
def gutted(present: list[str]) -> Iterator[None]:
    """Rewrites the files where they are, and puts them back afterwards."""
    texts = _gut(
        {path: project.read(path) for path in present if project.is_own(path) and not project.serves_tests(path)}
    )
    originals = {path: Path(path).read_bytes() for path in texts}
    try:
        for path, text in texts.items():
            Path(path).write_text(text, encoding="utf-8")
        yield
    finally:
        for path, content in originals.items():
            Path(path).write_bytes(content)


def _gut(files: dict[str, str]) -> dict[str, str]:
    pages = {path: text for path, text in files.items() if path.endswith(project.PAGES)}
    scripts = [(path, text) for path, text in files.items() if path.endswith(project.JAVASCRIPT)]
    scripts += [(path, script) for path, text in pages.items() for _, script in Page(text).scripts]
    hollow = node.ask("gut.cjs", [{"path": path, "text": text} for path, text in scripts]) if scripts else []
    result = {path: "#!/bin/sh\n" for path, text in files.items() if path.endswith(".sh") or text.startswith("#!")}
    result |= {path: _python(text) for path, text in files.items() if path.endswith(".py")}
    for (path, script), replacement in zip(scripts, hollow, strict=True):
        result[path] = result.get(path, pages[path]).replace(script, replacement) if path in pages else replacement
    result |= {path: _HANDLER.sub("", result.get(path, text)) for path, text in pages.items() if _HANDLER.search(text)}
    # In a site with no scripts, the pages are all the program that there is.
    return result or {path: "" for path in files if path.endswith((*project.PAGES, ".css"))}


def _python(text: str) -> str:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return ""
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            function.body = [ast.Pass()]
    futures = [each for each in tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    # Decorators and base classes may need the module's variables, so those are blanked only at the end.
    kept = [each for each in tree.body if each not in futures and _is_needed(each)]
    assignments = (each for each in kept if not isinstance(each, _DEFINES))
    names = {
        name.id
        for each in assignments
        for name in ast.walk(each)
        if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
    }
    ignored = [ast.ExceptHandler(None, None, [ast.Pass()])]
    return "\n".join(
        [
            "#!/usr/bin/python3",
            *map(ast.unparse, futures),
            "if __name__ == '__main__': raise SystemExit",
            *(ast.unparse(ast.Try([each], ignored, [], [])) for each in kept),
            *(f"{name} = None" for name in sorted(names) if not name.startswith("__")),
        ]
    )


def _is_needed(statement: ast.stmt) -> bool:
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
    return is_assignment or any(isinstance(each, _DEFINES) for each in ast.walk(statement))
