"""Puts a request to complete a function into words, so that a team has two ways to ask for it."""

import ast
import copy

from .request import Request, outside_blocks


def in_words(text: str) -> str:
    """Any other request comes back as it is."""
    given = Request.read(text).given
    outline = next((node for node in reversed(given) if isinstance(node, ast.FunctionDef)), None)
    if not (outline and (about := ast.get_docstring(outline)) and all(map(_is_filler, outline.body[1:]))):
        return text.strip()
    bare = copy.copy(outline)
    bare.body, bare.decorator_list = [], []
    helpers = "\n\n".join(ast.unparse(node) for node in given if node is not outline)
    parts = [
        outside_blocks(text),
        helpers and f"This code is already there:\n```python\n{helpers}\n```",
        f"The function starts with `{ast.unparse(bare)}`",
        about,
    ]
    return "\n\n".join(filter(None, parts))


def _is_filler(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass | ast.Expr)
