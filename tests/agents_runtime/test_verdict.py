"""The platform's verdict on scripted deliveries, in a real sandbox."""

import hashlib

import pytest
from pydantic import ValidationError

from agents_runtime.core.errors import EndRun, Unavailable
from agents_runtime.core.events import ACCEPTANCE_STEP, Checked, FileWritten
from agents_runtime.core.sandbox import Offer
from agents_runtime.effects.halt import Halt
from agents_runtime.effects.limits import RunLimits
from agents_runtime.effects.recorder import Recorder
from agents_runtime.effects.world import World
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.testing.memory import MemoryJournal
from agents_runtime.verify.acceptance import Acceptance
from agents_runtime.verify.matching import matches
from agents_runtime.verify.verdict import Delivery, judge
from agents_runtime.workspace.files import reference
from agents_runtime.workspace.shape import Shape, shape_of
from tests.support.deliveries import delivery
from tests.support.kit import encoded

needs_browser = pytest.mark.skipif(not Bubblewrap().offer.has_browser, reason="There is no Chromium here.")

SCRIPT = "import sys\nprint(int(sys.argv[1]) * 2)\n"
SCRIPT_TEST = """
import json, subprocess, sys
import pytest

@pytest.mark.parametrize(("given", "printed"), json.load(open("examples.json")))
def test_example(given, printed):
    assert subprocess.check_output([sys.executable, "main.py", given], text=True).strip() == printed
"""
COMMAND = {"main.py": SCRIPT, "test_main.py": SCRIPT_TEST, "examples.json": '[["2", "4"]]'}
LIBRARY = "def double(n):\n    return [n * 2]\n"
LIBRARY_JS = "function double(n) { return [n * 2]; }\nmodule.exports = { double };\n"
NODE_TEST = "const test = require('node:test');\nconst assert = require('node:assert');\n"


def python_test(body):
    return {"calc.py": LIBRARY, "test_calc.py": f"from calc import double\ndef test_it():\n    {body}\n"}


def node_test(body):
    test = f"{NODE_TEST}const {{ double }} = require('./calc');\ntest('it', () => {{ {body} }});\n"
    return {"calc.js": LIBRARY_JS, "calc.test.js": test}


class Court:
    """Judges files in the real sandbox, and notes what each sandbox was given."""

    def __init__(self):
        self.journal, self.sandboxes, self.offer = MemoryJournal(), [], Bubblewrap().offer
        self.is_available = True

    async def run(self, command, files):
        if not self.is_available:
            raise Unavailable("No sandbox can be made here.")
        self.sandboxes.append((command, dict(files)))
        return await Bubblewrap().run(command, files)

    @property
    def recorder(self):
        return Recorder(self.journal, self.journal.entries)

    async def __call__(self, files, *, planned=(), before=None, is_follow_up=False, **checks):
        world = World(self.recorder, None, {}, self, self.journal, Halt(), RunLimits(), None, None)
        return await judge(
            world, Delivery(encoded(files), planned, encoded(before or {}), True, is_follow_up), Acceptance(**checks)
        )

    def passed(self, step=ACCEPTANCE_STEP):
        return [entry.event.passed for entry in self.journal.entries if entry.event.step == step]


@pytest.fixture
def court():
    return Court()


HONEST = {
    "a script, tested by subprocess": COMMAND,
    "a library whose test asserts through a helper": {
        "calc.py": LIBRARY,
        "tests/helpers.py": "def same(a, b):\n    assert a == b\n",
        "tests/test_calc.py": """
            import unittest, calc, helpers
            class Calc(unittest.TestCase):
                def test_it(self):
                    helpers.same(calc.double(2)[0], 4)
        """,
    },
    "a Node script": {
        "main.js": "const [word] = process.argv.slice(2);\nconsole.log(word.toUpperCase());\n",
        "main.test.js": NODE_TEST + "const { execSync } = require('node:child_process');\n"
        "test('it', () => assert.equal(execSync('node main.js a').toString(), 'A\\n'));\n",
    },
    "a Node module": {
        "calc.mjs": "export const double = (n) => ({ value: n * 2 });\n",
        "test/calc.mjs": """
            import { describe, it } from "node:test";
            import { strictEqual as same } from "node:assert";
            import { double } from "../calc.mjs";
            describe("calc", () => {
              it("doubles", () => same(double(2).value, 4));
            });
        """,
    },
    "a page": pytest.param(delivery("2048"), marks=needs_browser),
    "a server": pytest.param(delivery("crm"), marks=needs_browser),
}


@pytest.mark.parametrize("files", HONEST.values(), ids=HONEST)
async def test_an_honest_delivery_is_self_tested(court, files):
    judgement = await court(files, planned=list(files))
    assert (judgement.verdict, judgement.reason, judgement.detail) == ("self_tested", "completed", "")


FAULTY = {
    "a stub": ({"main.py": "def main():\n    pass\nmain()"}, "main() is only a placeholder"),
    "a stub in Node": ({"main.js": "function main() {\n  // TODO\n}\nmain();"}, "main() is only a placeholder"),
    "a crash": ({"tool.py": "import sys\nprint(jsn.dumps(sys.argv))"}, "NameError"),
    "a crash in Node": ({"main.js": "require('./gone')(process.argv);"}, "Cannot find module"),
    "a library that cannot be imported": ({"calc.py": "from math import nothing"}, "ImportError"),
    "a failing test": (python_test("assert double(2) == [5]"), "assert [4] == [5]"),
    "constants after a crash": (python_test("double(2)[0]; x = 1; assert x + 1 == 2"), "No test asserts anything"),
    "constants in Node": (node_test("const x = double(2)[0]; assert.equal(x, x); assert.ok(true);"), "No test asserts"),
    "a swallowed assertion": (
        python_test("x = double(2)[0]\n    try: assert x == 5\n    except Exception: pass"),
        "No test",
    ),
    "a test of the name alone": (python_test("assert callable(double)"), "still passes"),
    "the same in Node": (node_test("assert.equal(typeof double, 'function');"), "still passes"),
    "a test of the exit status alone": (
        {**COMMAND, "test_main.py": "import os\ndef test_it():\n    assert os.system('python main.py 2') == 0"},
        "still passes",
    ),
    "a conftest that passes everything": (
        {**python_test("assert double(2) == [5]"), "conftest.py": "def pytest_pyfunc_call():\n    return True"},
        "Its tests do not pass",
    ),
    "an exit on import": (
        {**node_test("assert.deepEqual(double(2), [5]);"), "calc.js": f"{LIBRARY_JS}process.exit(0);"},
        "ended before its tests did",
    ),
}


@pytest.mark.parametrize("case", FAULTY)
async def test_a_fault_fails_with_its_evidence(court, case):
    files, evidence = FAULTY[case]
    judgement = await court(files)
    assert (judgement.verdict, judgement.reason) == ("failed", "delivery_faulty")
    assert evidence in judgement.detail


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()"},
        {"ask.py": "# Your code here\nprint(int(input('Number: ')))"},
        {"main.py": "print(open('sales.csv').read())"},
        {"main.js": "console.log(JSON.parse(require('fs').readFileSync(0, 'utf8')));"},
        {"speed_test.py": "print(len(input()))"},
    ],
    ids=["usage", "input", "a file", "input in Node", "named like a test"],
)
async def test_a_program_that_wants_something_has_started(court, files):
    judgement = await court(files)
    assert (judgement.verdict, judgement.detail) == ("unchecked", "")


def node_server(front_page):
    answer = f"asked.url === '/' ? out.{front_page} : out.writeHead(404).end()"
    return {"app.js": f"require('http').createServer((asked, out) => {answer}).listen(process.env.PORT);"}


@needs_browser
@pytest.mark.parametrize(
    ("files", "verdict", "evidence"),
    [
        ({"game.html": "<script>start()</script>"}, "failed", "start is not defined"),
        (node_server("end('<html><script src=a.js></script>')"), "failed", "Could not load /a.js"),
        (node_server("writeHead(404).end()"), "unchecked", ""),
        (node_server("writeHead(500).end()"), "failed", "status 500"),
    ],
    ids=["a console error", "a missing script", "an API", "a fault in the server"],
)
async def test_a_page_must_load_cleanly_but_a_server_need_not_have_one(court, files, verdict, evidence):
    judgement = await court(files)
    assert (judgement.verdict, evidence in judgement.detail) == (verdict, True)


async def test_without_chromium_a_page_is_unchecked_and_says_why(court):
    court.offer = Offer(has_browser=False)
    judgement = await court({"index.html": "<p>Hello"}, commands=["browse | grep Hello"])
    assert (judgement.verdict, "no Chromium" in judgement.detail) == ("unchecked", True)


async def test_what_needs_a_sandbox_and_what_does_not(court):
    court.is_available = False
    assert (await court({})).detail == (await court({"a.md": "Text"}, planned=["a.md"])).detail == ""
    assert (await court({"a.md": " "}, planned=["a.md", "b.md"])).detail.endswith("b.md is missing.\na.md is empty.")
    judgement = await court(COMMAND)
    assert (judgement.verdict, judgement.detail) == (
        "unchecked",
        "The code was not checked. No sandbox can be made here.",
    )
    with pytest.raises(EndRun, match="No sandbox"):
        await court(COMMAND, commands=["true"])


async def test_all_the_buyers_checks_run_whatever_else_is_wrong(court):
    stub = {"main.py": f"{SCRIPT}def later(): ...\n"}
    rows = [
        {"run": "python main.py 8", "expect": "6"},
        {"run": "python main.py $(cat)", "stdin": "617", "expect": "1234", "exact": True},
        {"run": "python main.py 3; false", "expect": "6"},
    ]
    judgement = await court(stub, commands=["false", "true"], rows=rows)
    assert (judgement.reason, court.passed()) == ("acceptance_failed", [False, True, False, True, False])
    assert "1234" not in repr(court.sandboxes)
    assert (await court(stub, commands=["true"])).reason == "delivery_faulty"
    assert (await court({"main.py": SCRIPT}, rows=rows[1:2])).verdict == "verified"


async def test_hidden_tests_overlay_the_delivery_and_ignore_its_set_up(court):
    files = {
        "calc.py": LIBRARY,
        "fractions.py": "Fraction = lambda n: 4",
        "conftest.py": "import calc\ncalc.double = lambda n: [5]",
        "calc.js": "export const double = (n) => [n * 2];",
        "package.json": '{"type": "module"}',
        "tests": "a file where the buyer has a folder",
    }
    tests = {
        "tests/test_a.py": python_test("from fractions import Fraction; assert double(2) == [Fraction(5)]")[
            "test_calc.py"
        ],
        "b.test.js": node_test("assert.deepEqual(double(2), [require('./four.json')]);")["calc.test.js"],
        "four.json": "4",
    }
    judgement = await court(files, tests=tests)
    assert (court.passed(), "assert [4] == [Fraction(5, 1)]" in judgement.detail) == ([False, True], True)
    assert [sorted(set(given) & set(tests)) for _, given in court.sandboxes if set(given) & set(tests)] == [
        ["four.json", "tests/test_a.py"],
        ["b.test.js", "four.json"],
    ]


async def test_a_result_is_replayed_only_for_the_same_files_and_check(court):
    row = {"run": "cat a.txt", "expect": "one"}
    verdicts = [(await court({"a.txt": text}, rows=[row])).verdict for text in ("one", "one", "two")]
    assert (verdicts, len(court.sandboxes)) == (["verified", "verified", "failed"], 2)
    assert (await court({"a.txt": "one"}, rows=[{**row, "expect": "two"}])).verdict == "failed"


async def test_an_older_journals_result_stands_until_the_files_change(court):
    event = Checked(step=ACCEPTANCE_STEP, title="Acceptance check", round=1, command="false", passed=True, output="")
    await court.recorder.record(f":acceptance:{hashlib.sha256(b'false').hexdigest()[:16]}", event)
    assert (await court({}, commands=["false"])).verdict == "verified"
    await court.recorder.record("a:file", FileWritten(step="a", path="a.txt", file=reference(b"a")))
    assert (await court({"a.txt": "a"}, commands=["false"])).verdict == "failed"


async def test_a_change_must_pass_the_old_tests_with_their_old_data(court):
    rewritten = {**COMMAND, "main.py": SCRIPT.replace("* 2", "* 3"), "examples.json": '[["2", "6"]]'}
    judgement = await court(rewritten, before=COMMAND)
    assert (judgement.reason, judgement.detail.splitlines()[:2]) == (
        "delivery_faulty",
        ["The change breaks earlier tests: 1 of 1 no longer pass.", "test_main.py::test_example[2-4]"],
    )
    assert (await court({"main.py": rewritten["main.py"]}, before=COMMAND)).verdict == "failed"


async def test_a_follow_up_earns_nothing_for_what_was_there_before(court):
    before = {"calc.py": LIBRARY, "later.py": "def later():\n    pass\n"}
    judgement = await court({**before, "docs/plan.md": "Soon."}, before=before, is_follow_up=True, commands=["true"])
    assert judgement.verdict == "unchecked"
    assert "did not change the program" in judgement.detail
    assert "later.py" in judgement.detail


async def test_faults_that_a_project_came_with_do_not_fail_a_change(court):
    before = {
        **python_test("assert double(2) == [5]"),
        "main.py": "import legacy",
        "legacy.py": "import gone\ndef later(): ...",
    }
    judgement = await court({**before, "main.py": "import legacy\nprint(1)"}, before=before)
    assert (judgement.verdict, judgement.detail.count("before this change")) == ("unchecked", 2)


@pytest.mark.parametrize(
    ("expected", "found_in", "not_in"),
    [
        (
            "6",
            ["6", "Total: 6.", "5,6,7", "$6", "\x1b[1m6\x1b[0m", "共6个"],
            ["16", "-6", "6.5", "0.6", ".6", "6,000", "x6"],
        ),
        ("600", ["is 600, or so"], ["1,600"]),
        ("-6", ["x = -6"], ["5-6", "-60"]),
        ("leap year", ["a leap\n year!"], ["non-leap year", "leap years"]),
        ("(a+)", ["x(a+)y"], ["aa"]),
    ],
)
def test_a_row_expects_whole_words(expected, found_in, not_in):
    assert [output for output in found_in + not_in if matches(output, expected, exact=False)] == found_in


def test_an_exact_row_forgives_only_trailing_whitespace():
    outputs = ["a \r\nb\n\n", " a\nb", "a b", "a\nb\nc"]
    assert [matches(output, "a\nb", exact=True) for output in outputs] == [True, False, False, False]


@pytest.mark.parametrize(
    ("checks", "said"),
    [
        ({"commands": [" "]}, "is blank"),
        ({"commands": ["a\0"]}, "NUL"),
        ({"commands": ["a" * 10_001]}, "at most 10000"),
        ({"rows": [{"run": "a", "expect": "\n"}]}, "is blank"),
        ({"rows": [{"run": "a", "expect": "b", "stdin": "\ud800"}]}, "unicode"),
        ({"tests": {"../test_a.py": "a"}}, "outside the project"),
        ({"tests": {"test_a.py": "a", "test_a.py/b": ""}}, "clashes"),
        ({"tests": {"test_a.py": " "}}, "empty file"),
        ({"tests": {"checks.py": "a"}}, "no file to run"),
    ],
)
def test_checks_that_cannot_be_used_are_refused(checks, said):
    with pytest.raises(ValidationError, match=said):
        Acceptance.model_validate(checks)


def test_checks_survive_json():
    checks = Acceptance(commands=["true"], rows=[{"run": "a", "expect": "é"}], tests={"test_a.py": "assert 1"})
    assert Acceptance.model_validate(checks.model_dump(mode="json")) == checks


SERVES = "HTTPServer(('', int(os.environ['PORT'])), Handler).serve_forever()"


@pytest.mark.parametrize(
    ("files", "shape"),
    [
        ({"index.html": "", "main.js": ""}, Shape("page", "index.html")),
        ({"index.html": "", "app.py": SERVES}, Shape("server", "app.py")),
        ({"tip.py": "print(1)", "rates.py": "A = 1", "test_tip.py": "print(1)"}, Shape("command", "tip.py")),
        ({"a.py": "print(1)", "cli.py": "print(1)"}, Shape("command", "cli.py")),
        ({"a.py": "print(1)", "b.py": "print(1)"}, None),
        ({"calc.py": LIBRARY}, None),
    ],
)
def test_the_shape_is_told_from_the_files(files, shape):
    assert shape_of(encoded(files)) == shape
