"""Runs pytest with no configuration, plugin or hook of the project's. Arguments: own|hidden FILE... PIPE"""

import json
import os
import runpy
import sys
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from .. import project
from . import assertions, pytest_failures, pytest_guards
from .results import Result

OPTIONS = ("-c", "/dev/null", "--import-mode=importlib", "--continue-on-collection-errors", "--tb=no", "-qq")
UNWANTED = ("cacheprovider", "doctest", "junitxml", "pastebin", "stepwise", "faulthandler")
HARMLESS_HOOKS = ("pytest_addoption", "pytest_generate_tests")


class Recorder:
    def __init__(self, pipe: int, files: list[str], *, hidden: bool) -> None:
        self._pipe, self._files, self._hidden = pipe, files, hidden
        self._root = Path.cwd()
        self._dumps, self._write = json.dumps, os.write  # a test may mock these
        self._modules: list[pytest.Module] = []
        self._canaries: set[pytest.Item] = set()
        self._excused: set[pytest.Item] = set()
        self._results: dict[pytest.Item, Result] = {}
        self._is_complete = False

    def send(self, **record: Any) -> None:
        self._write(self._pipe, f"{self._dumps(record)}\n".encode())

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self._fingerprint = pytest_guards.fingerprint()

    def pytest_addhooks(self, pluginmanager: Any) -> None:
        """This comes before pytest loads any conftest.py."""
        parse = pluginmanager.parse_hookimpl_opts

        def only_ours(plugin: object, name: str) -> Any:
            options = parse(plugin, name)
            is_allowed = options is not None and (
                name in HARMLESS_HOOKS or pytest_guards.is_ours(getattr(plugin, name))
            )
            return options if is_allowed else None

        pluginmanager.parse_hookimpl_opts = only_ours

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """The project becomes importable only now, when pytest has all that it needs."""
        folders = [str((self._root / file).parent) for file in self._files] + [str(self._root), str(self._root / "src")]
        at = len(sys.path) if self._hidden else 0
        sys.path[at:at] = dict.fromkeys(folders)
        sys.path.append(project.PYTHON_PACKAGES)
        session.config.args = self._files
        session.config.pluginmanager._noconftest = False
        session.config.pluginmanager._configured = False  # or a conftest.py could not name modules of fixtures

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self._modules.append(collector)
            self.send(started={"file": self._file_of(collector), "name": ""})

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except SystemExit as error:  # which pytest would let end the whole run, with no word of where
            self._could_not_load(collector, error)
            return pytest.CollectReport(collector.nodeid, "failed", "", [])

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._could_not_load(node, call.excinfo.value)

    def _could_not_load(self, node: pytest.Collector, error: BaseException) -> None:
        self._modules = [module for module in self._modules if module is not node]
        self._is_complete = True  # a fault in a conftest.py leaves nothing to run
        message = pytest_failures.describe(error, self._root)
        self.send(result=asdict(Result(self._file_of(node), "", "failed", message=message)))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self._modules = [module for module in self._modules if module.nodeid != report.nodeid]
            is_own_wish = Path(report.longrepr[0]) == self._root / report.nodeid
            outcome = Result(report.nodeid, "", "skipped" if is_own_wish else "failed", message=pytest_failures.SKIPPED)
            self.send(result=asdict(outcome))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._excused = {item for item in items if pytest_guards.may_skip(item)}
        for module in self._modules:
            if not any(item.path == module.path for item in items):
                if not assertions.is_script_of_checks(project.read(str(module.path))):
                    continue
                items.append(pytest.Function.from_parent(module, name="script", callobj=_as_script(str(module.path))))
            canary = pytest_guards.canary(module)
            self._canaries.add(canary)
            items.append(canary)

    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        self._current = item
        if item not in self._canaries:
            self.send(started={"file": self._file_of(item), "name": item.nodeid.partition("::")[2]})

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if item in self._canaries:
            if report.when == "call" and report.passed:
                self.send(tampered="a test that must fail passed")
        elif item not in self._results or self._results[item].outcome != "failed":
            self._note(item, report, call.excinfo.value if call.excinfo else None)
        if report.when == "teardown" and item in self._results:
            self.send(result=asdict(self._results.pop(item)))
        return report

    def _note(self, item: pytest.Item, report: pytest.TestReport, error: BaseException | None) -> None:
        place = self._file_of(item), item.nodeid.partition("::")[2]
        line = (item.location[1] or 0) + 1 if item.name != "script" else 0
        if report.failed:
            said = pytest_failures.describe(error, self._root) if error else str(report.longrepr)
            printed = "\n".join(report.capstdout.strip().splitlines()[-4:])[-300:]
            self._results[item] = Result(*place, "failed", line, f"{said}\nIt printed: {printed}" if printed else said)
        elif report.skipped and (item in self._excused or pytest_guards.skipped_itself(item, error, self._root)):
            self._results[item] = Result(*place, "skipped", line)
        elif report.skipped:
            self._results[item] = Result(*place, "failed", line, pytest_failures.SKIPPED)
        elif report.when == "call":
            self._results[item] = Result(*place, "passed", line)

    def pytest_runtest_logfinish(self) -> None:
        self._canaries.discard(self._current)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if changed := pytest_guards.changed_since(self._fingerprint):
            self.send(tampered=f"{changed} was replaced")
        if not self._canaries and exitstatus != pytest.ExitCode.INTERRUPTED and self._is_complete:
            self.send(finished=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        outcome = yield
        self._is_complete = True
        return outcome

    def _file_of(self, node: pytest.Item | pytest.Collector) -> str:
        return node.nodeid.partition("::")[0] or self._files[0]


def _as_script(path: str) -> Any:
    def script() -> None:
        runpy.run_path(path, run_name="__main__")

    return script


def main() -> None:
    mode, *files, pipe = sys.argv[1:]
    os.set_inheritable(int(pipe), False)
    recorder = Recorder(int(pipe), files, hidden=mode == "hidden")
    sys.argv[:] = files[:1]  # for a program that reads its arguments when it is imported
    sys.path.remove("/opt")
    for name in [name for name in sys.modules if name.partition(".")[0] == "kit"]:
        del sys.modules[name]  # the project may have a module of that name
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    here = str(Path.cwd())
    unwanted = [f"-pno:{name}" for name in UNWANTED]
    pytest.main([*OPTIONS, *unwanted, "--noconftest", "--rootdir", here, "--confcutdir", here], [recorder])
    os._exit(0)  # a thread that a test left running must not hold up the results
