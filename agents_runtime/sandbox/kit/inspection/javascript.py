"""Faults in scripts and pages. They are read together, since the scripts of one page share their globals."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from .. import node, project
from ..pages import Link, Page
from . import faults
from .faults import Fault

_TEMPLATE = re.compile(r"\{\{|\{%|<%")
_HANDLER_CALL = re.compile(r"\s*(?:return\s+)?(?!(?:if|for|while|switch|void|return|function)\b)([\w$]+)\(")
_ENDINGS = ("", ".js", ".json", ".cjs", ".mjs", "/index.js")
_FROM_NODE_TEST = ("test", "describe", "it", "before", "after", "beforeEach", "afterEach")
_BUILT_IN = ("assert", "fs", "path", "http", "os", "readline", "util")


@dataclass(frozen=True)
class Script:
    path: str  # a page's, if it is inline
    text: str
    facts: dict[str, Any]  # from js/facts.cjs


class Scripts:
    def __init__(self, paths: Collection[str], present: Collection[str], pending: Collection[str]) -> None:
        own = [path for path in present if path in paths or project.is_own(path)]
        self._files = {*present, *pending}
        self._pages = {path: Page(project.read(path)) for path in own if path.endswith(project.PAGES)}
        self._has_server = any(
            re.search(r"\.py$|(^|/)server\.\w+$", path) for path in self._files if project.is_program(path)
        )
        texts = [(path, project.read(path)) for path in own if path.endswith(project.JAVASCRIPT)]
        texts += [(path, "\n" * (line - 1) + text) for path, page in self._pages.items() for line, text in page.scripts]
        self._known = node.ask("facts.cjs", [{"path": path, "text": text} for path, text in texts])
        self._scripts = [Script(*each, facts) for each, facts in zip(texts, self._known["scripts"], strict=True)]

    def faults_in(self, path: str) -> Iterator[Fault]:
        if path in self._pages:
            yield from self._in_page(path, self._pages[path])
        for script in (script for script in self._scripts if script.path == path):
            facts = script.facts
            if path in self._pages and _TEMPLATE.search(script.text) and self._has_server:
                continue  # it is not JavaScript until the server has filled it in
            if "error" in facts:
                shown = "".join(script.text.split("\n")[facts["line"] - 1 : facts["line"]]).strip()[:80]
                message = f"syntax error: {facts['error']}{f' in `{shown}`' if shown else ''}. Correct it."
                yield Fault(path, facts["line"], "syntax", message)
                continue
            if facts["is_blank"] and path not in self._pages:
                yield Fault(path, 0, "placeholder", "the file holds no code. Write its code.")
            yield from self._in_imports(script)
            yield from self._undefined_names(script)
            yield from faults.in_comments(path, script.text, facts["comments"])
            extended = {name for each in self._scripts for name in each.facts.get("extended", ())}
            for bare in facts["bare"]:
                if bare["owner"] not in extended and not project.serves_tests(path):
                    yield from faults.stub(path, bare["line"], bare["name"], body=bare["body"], notes=bare["notes"])

    def _in_page(self, path: str, page: Page) -> Iterator[Fault]:
        if page.ends_in_script:
            yield Fault(path, 0, "syntax", "a <script> is never closed. Finish it and add </script>.")
        yield from faults.in_comments(path, project.read(path), page.comments)
        modules = {script.path for script in self._scripts if script.facts.get("is_module")}
        for link in page.links:
            target = self._target(path, link)
            if link.is_remote:
                yield Fault(path, link.line, "import", f"{link.address} is remote, and there is no network. Remove it.")
            elif target is None and not _TEMPLATE.search(link.address):
                have = ", ".join(sorted(each for each in self._files if each.endswith((".js", ".css")))[:8]) or "none"
                yield Fault(path, link.line, "import", f"{link.address} does not exist. Scripts and styles: {have}.")
            elif target in modules and not link.is_module:
                yield Fault(path, link.line, "import", f'{target} uses import or export. Add type="module" to its tag.')
        if (shared := self._shared_in([path])) is not None:
            for line, code in page.handlers:
                if (call := _HANDLER_CALL.match(code)) and call[1] not in {*shared, *self._known["browser"]}:
                    yield Fault(path, line, "name", f"undefined name '{call[1]}'. Define it in a script of this page.")

    def _target(self, page: str, link: Link) -> str | None:
        if (path := link.path_from(page)) in self._files:
            return path
        name = posixpath.basename(path)  # a server can offer any file at any address
        return next(
            (each for each in sorted(self._files) if self._has_server and posixpath.basename(each) == name), None
        )

    def _loaded_by(self, page: str) -> set[str | None]:
        return {
            page,
            *(self._target(page, link) for link in self._pages[page].links if not link.address.endswith(".css")),
        }

    def _shared_in(self, pages: list[str]) -> set[str] | None:
        """The globals of these pages, or of any script if there are none. None while some cannot be known."""
        anywhere = {path for path in self._files if project.is_program(path) and path.endswith(project.JAVASCRIPT)}
        loaded = {path for page in pages for path in self._loaded_by(page)} if pages else {*anywhere, *self._pages}
        read = [script for script in self._scripts if script.path in loaded]
        is_templated = self._has_server and any("{%" in project.read(page) for page in pages)
        if (
            is_templated
            or loaded - {*self._pages, *(each.path for each in read)}
            or any("error" in each.facts for each in read)
        ):
            return None
        ids = {name for page in pages for name in self._pages[page].ids}
        return ids | {name for script in read for name in script.facts["shared"]}

    def _undefined_names(self, script: Script) -> Iterator[Fault]:
        facts = script.facts
        pages = [page for page in self._pages if script.path in self._loaded_by(page)]
        has_page = self._has_server or any(path.endswith(project.PAGES) for path in self._files)
        needs_node = any(each["is_require"] or each["source"].startswith("node:") for each in facts["imports"])
        known: set[str] = set()
        if pages or (has_page and not needs_node) or facts["is_portable"]:
            if (shared := self._shared_in(pages) if has_page else set()) is None:
                return
            known |= {*shared, *self._known["browser"]}
        if not pages or facts["is_portable"]:
            known |= {*self._known["node"], *(() if facts["is_module"] else self._known["common_js"])}
        if not pages and {"eval", "vm"} & {
            *facts["free"],
            *(each["source"].removeprefix("node:") for each in facts["imports"]),
        }:
            known |= self._shared_in([]) or set()  # the way that tests load a page's scripts
        for name, line in facts["free"].items():
            if name not in known:
                yield Fault(script.path, line, "name", f"undefined name '{name}'. {self._remedy(name, script, pages)}")

    def _remedy(self, name: str, script: Script, pages: list[str]) -> str:
        if name in self._known["common_js"] and pages:
            return "A browser does not have it. Put that line under `if (typeof module !== 'undefined')`."
        if name in self._known["common_js"]:
            return "A file that uses import or export does not have it. Use only require and module.exports."
        if name in _FROM_NODE_TEST and project.is_test(script.path):
            return f"Add `const {{ {name} }} = require('node:test');`."
        if name in _BUILT_IN and not pages:
            return f"Add `const {name} = require('node:{name}');`."
        if name == "expect":
            return "There is no Jest here. Use node:assert."
        for other in self._scripts:
            if project.is_program(other.path) and name in other.facts.get("shared", ()):
                return f"It is in {other.path}: {f'load that in {pages[0]}' if pages else 'import it from there'}."
        return "Define it." if pages else "Define it or import it."

    def _in_imports(self, script: Script) -> Iterator[Fault]:
        for each in script.facts["imports"]:
            if problem := self._import_problem(script.path, each):
                yield Fault(script.path, each["line"], "import", problem)

    def _import_problem(self, path: str, wanted: dict[str, Any]) -> str | None:
        source = wanted["source"]
        if not source.startswith((".", "/")):
            return (
                None if wanted["is_installed"] else f"'{source}' is not installed. Use a built-in module or './FILE'."
            )
        stem = Link(0, source).path_from(path)
        candidates = (posixpath.normpath(stem + ending) for ending in _ENDINGS)
        target = next((each for each in candidates if each in self._files), None)
        if target is None:
            is_served = source.startswith("/") and self._has_server
            return None if is_served else f"there is no file '{source}'. Correct the path."
        if target != stem and not wanted["is_require"]:
            return f"an import needs the whole file name. Write '{source}{target.removeprefix(stem)}'."
        facts = next((each.facts for each in self._scripts if each.path == target), {})
        if (exports := facts.get("exports")) is None:
            return None
        given = {*exports, *(() if facts["is_module"] else ("default",))}
        if missing := [name for name in wanted["names"] if name not in given]:
            return f"{target} does not export '{missing[0]}'. It exports: {', '.join(exports[:12]) or 'nothing'}."
        return None


def inspect(paths: Collection[str], present: Collection[str], pending: Collection[str]) -> Iterator[Fault]:
    scripts = Scripts(paths, present, pending)
    for path in paths:
        yield from scripts.faults_in(path)
