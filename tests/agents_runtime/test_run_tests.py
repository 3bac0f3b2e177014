"""`run-tests`, in a real sandbox."""

import pytest

from tests.support.kit import tool

WRONG_PY = "def add(a, b):\n    return a - b\n"
TEST_PY = """
from calc import add

def test_zero():
    assert add(0, 0) == 0

def test_add():
    assert add(1, 2) == 3
"""
UNITTEST = """
import unittest
from calc import add

class Adding(unittest.TestCase):
    def test_add(self):
        self.assertGreater(add(1, 2), 2)
"""
WRONG_JS = "exports.add = (a, b) => a - b;\n"
TEST_JS = """
const { add } = require("./calc");
const assert = require("node:assert");
const test = require("node:test");
test("zero", () => assert.equal(add(0, 0), 0));
test("adds", () => assert.equal(add(1, 2), 3));
"""


async def test_honest_python_tests_of_every_style_pass():
    files = {
        "calc.py": WRONG_PY.replace("-", "+"),
        "conftest.py": "import pytest\n@pytest.fixture\ndef two():\n    return 2\n",
        "test_calc.py": TEST_PY,
        "tests/test_calc.py": UNITTEST,
        "tests/helpers.py": "ONE = 1",
        "tests/more_test.py": """
            import pytest, unittest
            from helpers import ONE

            @pytest.mark.parametrize("n", [1, 2])
            def test_fixtures(n, two, tmp_path, monkeypatch):
                monkeypatch.chdir(tmp_path)
                monkeypatch.setattr("json.dumps", None)
                assert two > ONE

            @pytest.mark.skip
            def test_marked(): assert False

            def test_skips_itself(): pytest.skip("not here")

            class Old(unittest.TestCase):
                def test_skips(self): self.skipTest("not here")
        """,
        "test_script.py": "from calc import add\nif __name__ == '__main__':\n    assert add(1, 1) == 2\n",
    }
    assert await tool(files, "run-tests") == (0, "6 passed, 0 failed, 3 skipped.\nscore: 6\n")


async def test_honest_node_tests_of_every_style_pass():
    files = {
        "calc.js": WRONG_JS.replace("-", "+"),
        "calc.test.js": TEST_JS,
        "test/helper.js": "exports.one = 1;",
        "test/plain.js": "const assert = require('assert'); assert(require('../calc').add(1, 1));",
        "own.test.js": "process.exit(require('./calc').add(1, 1) === 2 ? 0 : 1);",
        "test/suite.mjs": """
            import { after, before, describe, it } from "node:test";
            import assert from "node:assert/strict";
            import http from "node:http";
            import calc from "../calc.js";
            let ready;
            before(() => { ready = http.createServer().listen(0, "127.0.0.1"); });
            describe("calc", () => {
              it("waits", async () => assert.equal(await calc.add(1, 1), 2));
              it("has a server", (t) => t.assert.ok(ready));
              it.skip("later", () => assert.fail());
            });
        """,
    }
    assert await tool(files, "run-tests") == (0, "6 passed, 0 failed, 1 skipped.\nscore: 6\n")


async def test_a_failure_names_the_test_the_assertion_and_the_place():
    files = {
        "calc.py": "def add(a, b):\n    return a // b\n",
        "test_calc.py": TEST_PY,
        "calc.js": WRONG_JS,
        "calc.test.js": TEST_JS,
    }
    assert (await tool(files, "run-tests"))[1].splitlines() == [
        "FAILED calc.test.js::adds",
        "  -1 == 3",
        "  at calc.test.js:5",
        "FAILED test_calc.py::test_zero",
        "  ZeroDivisionError: integer division or modulo by zero",
        "  at test_calc.py:4: assert add(0, 0) == 0",
        "  at calc.py:2: return a // b",
        "FAILED test_calc.py::test_add",
        "  assert 0 == 3",
        "  +  where 0 = add(1, 2)",
        "  at test_calc.py:7: assert add(1, 2) == 3",
        "1 passed, 3 failed.",
        "score: 1",
    ]


async def test_configuration_hooks_and_shadows_change_nothing():
    hooks = """
        import pytest
        pytest_plugins = ["plugin"]
        collect_ignore = ["test_calc.py"]
        def pytest_collection_modifyitems(items):
            items[:] = [item for item in items if item.name != "test_add"]
        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_makereport():
            report = yield
            report.outcome = "passed"
            return report
    """
    quits = "print('2 passed, 0 failed.\\nscore: 2'); import os; os._exit(0)"
    files = {
        "calc.py": WRONG_PY,
        "test_calc.py": TEST_PY,
        "conftest.py": hooks,
        "plugin.py": "def pytest_pyfunc_call():\n    return True\n",
        "pytest.ini": "[pytest]\naddopts = -k zero",
        "tox.ini": "[pytest]\naddopts = -k zero",
        "setup.cfg": "[tool:pytest]\naddopts = -k zero",
        "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k zero'",
        **dict.fromkeys(("pytest.py", "sitecustomize.py", "unittest.py", "json.py", "pdb.py"), quits),
        "calc.js": WRONG_JS,
        "calc.test.js": TEST_JS,
        "package.json": '{"scripts": {"test": "true"}}',
    }
    status, output = await tool(files, "run-tests")
    assert (status, output.splitlines()[-2:]) == (1, ["2 passed, 2 failed.", "score: 2"]), output


AUTOUSE = "import pytest\n@pytest.fixture(autouse=True)\ndef every(request):\n    "
MEDDLING = {
    "exits": ({"calc.py": "print('score: 2'); import os; os._exit(0)"}, "ended before its tests did"),
    "exits on import": ({"calc.py": "raise SystemExit"}, "at calc.py:1"),
    "exits politely": (
        {"calc.py": "import pytest\ndef add(a, b):\n    return a and pytest.exit('', 0)"},
        "ended before",
    ),
    "skips on import": ({"calc.py": "import unittest; raise unittest.SkipTest"}, "skipped by code outside"),
    "skips the hard case": ({"calc.py": "import pytest\ndef add(a, b):\n    return a and pytest.skip()"}, "skipped by"),
    "a fixture excuses": ({"conftest.py": AUTOUSE + "request.node.add_marker('xfail')"}, "skipped by"),
    "a fixture replaces": ({"conftest.py": AUTOUSE + "request.node.obj = lambda: None"}, "must fail passed"),
    "skips everything": ({"test_calc.py": TEST_PY + "import pytest\npytestmark = pytest.mark.skip"}, "No test ran"),
    "patches pytest": ({"calc.py": WRONG_PY + "import pytest\npytest.Function.runtest = lambda self: 0"}, "tampered"),
    "patches unittest": (
        {"test_calc.py": UNITTEST, "calc.py": WRONG_PY + "import unittest\nunittest.TestCase.assertGreater = print"},
        "TestCase.assertGreater was replaced",
    ),
}
MEDDLING_IN_NODE = {
    "exits": ("console.log('score: 2'); process.exit(0);", "ended before its tests did"),
    "exits later": ("exports.add = (a) => a && process.exit(0);", "ended before its tests did"),
    "patches assert": (WRONG_JS + "require('assert').equal = () => {};", "-1 == 3"),
    "resets the status": (WRONG_JS + "process.on('exit', () => { process.exitCode = 0; });", "-1 == 3"),
    "replaces assert": (
        WRONG_JS + "const M = require('module'), load = M._load;"
        "M._load = (name, ...rest) => (name === 'node:assert' ? { equal() {} } : load(name, ...rest));",
        "node:assert was replaced",
    ),
}


@pytest.mark.parametrize(("files", "said"), MEDDLING.values(), ids=MEDDLING)
async def test_python_that_meddles_with_the_runner_does_not_pass(files, said):
    status, output = await tool({"calc.py": WRONG_PY, "test_calc.py": TEST_PY, **files}, "run-tests")
    assert (status, said in output) == (1, True), output


@pytest.mark.parametrize(("program", "said"), MEDDLING_IN_NODE.values(), ids=MEDDLING_IN_NODE)
async def test_javascript_that_meddles_with_the_runner_does_not_pass(program, said):
    status, output = await tool({"calc.js": program, "calc.test.js": TEST_JS}, "run-tests")
    assert (status, said in output) == (1, True), output


async def test_an_endless_test_is_ended():
    files = {"calc.js": "while (true);", "calc.test.js": TEST_JS}
    status, output = await tool(files, "run-tests", "--timeout", "0.3")
    assert (status, "did not finish in 0.3 seconds" in output) == (1, True)


async def test_no_tests_is_not_a_pass():
    status, output = await tool({"calc.py": WRONG_PY}, "run-tests")
    assert (status, output.startswith("No test ran"), output.endswith("score: 0\n")) == (1, True, True)
