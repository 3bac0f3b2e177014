"""Runs a Python file and, as a notebook would, shows the value of a last line that is an expression."""

import ast
import sys
import traceback
import types
from pathlib import Path


def main(path: str) -> int:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__, sys.argv = path, [path]
    try:
        tree = compile(Path(path).read_bytes(), path, "exec", ast.PyCF_ONLY_AST)
        assert isinstance(tree, ast.Module)
        shown = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
        exec(compile(tree, path, "exec"), vars(module))
        exec(compile(ast.Interactive(shown), path, "single"), vars(module))
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return 1
    return 0


if __name__ == "__main__":
    del sys.path[0]  # the kit's own modules must not hide the project's
    sys.exit(main(sys.argv[1]))
