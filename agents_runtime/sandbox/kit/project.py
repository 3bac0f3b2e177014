"""Which of a project's files are code, and which of those are tests. The verdict asks the same from outside."""

import os
import re
from pathlib import Path

JAVASCRIPT = (".js", ".mjs", ".cjs")
PAGES = (".html", ".htm")
CODE = (".py", *JAVASCRIPT, *PAGES)
PYTHON_PACKAGES = "/opt/packages/python"

_FOREIGN = re.compile(r"(^|/)(\.[^/]+|node_modules|__pycache__|venv|site-packages|vendor)/|\.min\.js$")
_TEST = re.compile(
    r"(^|/)((test_[^/]*|[^/]*_test|tests?)\.py|(test[-_][^/]*|[^/]*[-_.]test|[^/]*\.spec|tests?)\.[cm]?js)$"
)
_NODE_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__)/[^/]+\.[cm]?js$")
_PLAINLY_A_TEST = re.compile(r"(^|/)test_[^/]*\.py$|\.(test|spec)\.[cm]?js$")
_TESTING = re.compile(r"def test|unittest|node:test|^(test|it|describe)\(|^assert\b|; assert\b|^ +assert ", re.M)
_MAY_BE_EMPTY = re.compile(r"(^|/)(__init__\.py|conftest\.py|py\.typed|requirements[^/]*\.txt|\.[^/]+)$")
_TEST_SUPPORT = re.compile(r"(^|/)((tests?|__tests__|fixtures|testdata)/|conftest\.py$)")


def is_own(path: str) -> bool:
    """Whether the project's authors wrote it, rather than copied it in."""
    return not _FOREIGN.search(path)


def is_test(path: str) -> bool:
    return is_own(path) and bool(_TEST.search(path) or _NODE_TEST_FOLDER.search(path))


def holds_tests(path: str, text: str) -> bool:
    """Some names leave it open: speed_test.py may be a program, and test/setup.js a helper."""
    return is_test(path) and bool(_PLAINLY_A_TEST.search(path) or _TESTING.search(text))


def serves_tests(path: str) -> bool:
    """A test, or a helper or data for one."""
    return is_test(path) or bool(_TEST_SUPPORT.search(path))


def is_program(path: str) -> bool:
    return path.endswith(CODE) and is_own(path) and not serves_tests(path)


def may_be_empty(path: str) -> bool:
    return bool(_MAY_BE_EMPTY.search(path))


def list_files() -> list[str]:
    """Every file below the current folder."""
    return sorted(os.path.relpath(Path(folder, name)) for folder, _, names in os.walk(".") for name in names)


def read(path: str) -> str:
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")
