"""Making, finding and using skills, in the real sandbox. Replies are scripted."""

import ast
import json
import shutil
from dataclasses import replace

import pytest

from agents_runtime import teams
from agents_runtime.cli import main
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.outbound import HttpResponse
from agents_runtime.core.tools import Grants, Toolbox
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from agents_runtime.sandbox.kit.skills.bounds import endless
from agents_runtime.skills import local, proposal, running
from agents_runtime.template import parse_team
from tests.support.skills import (
    DOUBLE,
    DOUBLING,
    FIRST_REQUEST,
    SECOND_REQUEST,
    VOWELS,
    factory_script,
    maker,
    skill,
    with_skills,
)
from tests.support.teams import team

USE = "- {id: used, use: double, arguments: {n: 21}}"
FACTORY = teams.built_in("skill-factory").text
SMALLEST = {"size": "smallest"}


_RESULTS = {}


@pytest.fixture(autouse=True)
def _each_command_once(monkeypatch):
    """The real sandbox's answer is kept for the next test that asks the same: bandit is slow to start."""
    real = Bubblewrap.run

    async def run(sandbox, command, files):
        key = command.argv, command.stdin, tuple(files.items())
        if command.outbound or key not in _RESULTS:
            _RESULTS[key] = await real(sandbox, command, files)
        return _RESULTS[key]

    monkeypatch.setattr(Bubblewrap, "run", run)


@pytest.fixture
def registry(bench):
    bench.belongings = Belongings(Toolbox(missing={"email": "Set it up."}), skills=local.registry())
    return bench.belongings.skills


async def another_run(bench, template, answering=None, **terms):
    bench.journal = type(bench.journal)()
    return (await bench.converse(template, answering, **terms)).outputs


async def examined(stage, candidate, *others):
    result = await Bubblewrap().run(running.examination(stage, candidate), running.as_files(others))
    assert result.stderr == b""
    return result.report()


async def test_a_skill_is_registered_and_used_in_the_same_run_and_a_later_one(bench, registry):
    outputs = await another_run(bench, maker(USE))
    assert outputs["used"] == {"ok": True, "output": "42"}
    [entry] = bench.events("milestone")
    assert (entry.name, entry.data["signature"], entry.data["version"]) == ("skill_registered", "double(n: int)", 1)
    assert entry.data["code_hash"] == skill().code_hash
    assert await registry.latest() == [skill()]
    assert (await another_run(bench, with_skills(USE)))["used"]["output"] == "42"


async def test_a_crash_anywhere_registers_one_version(bench, registry):
    ended = await bench.survives_every_crash(
        maker(f"{USE}\n  - {{id: found, find_skills: double}}", asks=True),
        answering=lambda _: "approve",
        before_each=lambda: shutil.rmtree(registry.path, ignore_errors=True),
    )
    assert ended.outputs["made"]["is_new"]
    assert [each["version"] for each in ended.outputs["found"]] == [1]


async def test_a_replay_uses_the_version_that_the_run_saw(bench, registry):
    await registry.add(skill(), after=None)
    await bench.run(with_skills(USE))
    called = next(at for at, entry in enumerate(bench.journal.entries) if entry.event.type == "tool.called")
    del bench.journal.entries[called:]
    registry.delete("double")
    assert (await bench.run(with_skills(USE))).outputs["used"]["output"] == "42"


async def test_skills_are_found_by_the_words_that_they_share_with_a_text(bench, registry):
    for name, description in {"a_sum": "The total.", "tally": "Counts the vowels.", "vowel_count": "Tallies."}.items():
        await registry.add(skill(name).model_copy(update={"description": description}), after=None)
    found = (await another_run(bench, with_skills("- {id: found, find_skills: Count the vowels}")))["found"]
    assert [(each["name"], each["is_related"]) for each in found] == [
        ("vowel_count", True),
        ("tally", True),
        ("a_sum", False),
    ]


async def test_a_team_that_does_not_declare_skills_sees_none(bench, registry):
    await registry.add(skill(), after=None)
    assert not (await bench.run(team('- {id: used, use: "{{ goal }}", arguments: {n: 1}}'), goal="double")).outputs[
        "used"
    ]["ok"]


async def test_the_scan_names_each_fault_and_its_line():
    code = "import os\nfrom urllib import request\nimport web\ndef twice(n):\n    return eval(n)\n"
    report = await examined("scan", skill(code=code))
    for fault in (
        "1 of the code: os may",
        "urllib.request may",
        "3 of the code: Only",
        "5 of the code: eval",
        "def double(n)",
    ):
        assert fault in report


async def test_bandit_cannot_be_silenced_and_tests_are_scanned_too():
    code = "import hashlib\ndef double(n):\n    return hashlib.md5(n)  # nosec\n"
    report = await examined("scan", skill(code=code, tests=[{"code": "import socket"}, {"code": "assert ("}]))
    for fault in ("(bandit B324)", "test 1: socket may not", "test 2: This is not valid Python"):
        assert fault in report


@pytest.mark.parametrize(
    ("body", "is_endless"),
    [
        ("while True: n += 1", True),
        ("while 1:\n  for x in n: break", True),
        ("while n > 0: total = n", True),
        ("for x in itertools.count(): n += x", True),
        ("return n * f(n - 1)", True),
        ("return g(n)\ndef g(n):\n m = n\n return f(m)", True),
        ("while True:\n  if n: break", False),
        ("while n > 0: n -= 1", False),
        ("while n: n.pop()", False),
        ("for x in itertools.repeat(n, 3): n += x", False),
        ("if n < 2: return 1\n return n * f(n - 1)", False),
        ("return 1 if n < 2 else n * f(n - 1)", False),
        ("return sum(f(x) for x in n)", False),
    ],
)
def test_loops_and_recursion_that_never_end_are_told_from_those_that_do(body, is_endless):
    assert bool(list(endless(ast.parse(f"def f(n):\n {body}")))) is is_endless


async def test_failing_tests_say_what_went_wrong():
    code = "def double(n):\n    print('noise')\n    if n == 3: raise SystemExit(0)\n    return 3 // (n - 2)\n"
    assert (await examined("tests", skill(code=code))).splitlines() == [
        "double(1) should give 2, but gave -3.",
        "double(2) failed with ZeroDivisionError: integer division or modulo by zero, at line 4 of double: "
        "return 3 // (n - 2)",
        "double(3) failed with SystemExit: 0, at line 3 of double: if n == 3: raise SystemExit(0)",
    ]


async def test_examples_are_read_as_a_person_writes_them():
    tests = [{"given": "4", "expect": "8"}, {"given": [0.1], "expect": "0.2"}, {"given": {"n": "a"}, "expect": "'aa'"}]
    assert await examined("tests", skill(code=DOUBLE, tests=tests)) == "Passed: 3 tests."
    assert "should give True" in await examined("tests", skill(tests=[{"given": 0.5, "expect": True}]))


@pytest.mark.parametrize(
    ("tests", "problem"),
    [
        ([*DOUBLING[:2], {"code": "double(4)"}, {"code": "assert True"}, {"given": 9}], "Only 2 of the tests fail"),
        ([{"code": f"assert double({n}) > 0"} for n in (1, 2, 3)], "always returns 2 passes every test"),
    ],
)
async def test_tests_that_could_not_fail_do_not_count(tests, problem):
    assert problem in await examined("strength", skill(tests=tests))


async def test_the_trial_refuses_a_version_that_breaks_another_skill_but_not_for_one_already_broken():
    code = "from skills import double\ndef quadruple(n):\n    return double(double(n))\n"
    quadruple = skill("quadruple", code, [{"given": 5, "expect": 20}])
    orphan = skill("orphan", "from skills import gone\ndef orphan(n): return gone(n)\n")
    capped = skill(code="def double(n):\n    return min(n * 2, 6)\n")
    assert (await examined("trial", skill(), skill(), quadruple, orphan)).startswith("Passed")
    assert "It breaks the skill quadruple" in await examined("trial", capped, skill(), quadruple, orphan)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"name": "Email"}, "built-in tool"),
        ({"name": "../double"}, "cannot be a name"),
        ({"name": "class"}, "cannot be a name"),
        ({"parameters": [{"name": "n", "type": "int"}]}, r"parameters\[0\].type"),
        ({"parameters": [{"name": name, "type": "string"} for name in "nN"]}, "one name"),
        ({"tests": DOUBLING[:1] * 3}, "this has 1"),
        ({"tests": DOUBLING * 2}, "too long"),
        ({"tests": [{"expect": 1}] * 3}, "either `code`"),
        ({"tests": None}, "not of type 'array'"),
        ({"code": " "}, "no code"),
        ({"code": "x = 1 # \u202e"}, "invisible"),
        ({"code": "#" * 10_001}, "longer than 10,000"),
        ({"hosts": ["*"]}, "names each of its hosts"),
    ],
)
def test_a_malformed_offer_is_told_why(change, problem):
    offered = skill().model_dump(mode="json", exclude={"version"}) | change
    with pytest.raises(BadInput, match=problem):
        proposal.read(offered, library={}, reserved={"email"})


async def test_a_skill_cannot_take_the_name_of_a_tool_even_one_that_is_not_set_up(bench, registry):
    made = (await another_run(bench, maker(name="email")))["made"]
    assert (made["ok"], made["failed"], await registry.latest()) == (False, "form", [])


@pytest.mark.parametrize(
    "step",
    [
        "{id: a, find_skills: x}",
        "{id: a, make_skill: {name: a, description: a, parameters: goal, code: a, tests: goal}}",
    ],
)
def test_a_team_must_declare_skills(step):
    with pytest.raises(BadInput, match="'skills' is not in the team's `tools`"):
        parse_team(team(f"- {step}"))


async def test_a_version_that_another_run_overtook_must_pass_that_one_s_tests(bench, registry):
    rival = skill(code="def double(n):\n    return abs(n) * 2\n", tests=[*DOUBLING, {"given": -1, "expect": 2}])

    class Racing(local.SkillFolder):
        async def add(self, added, *, after):
            await super().add(rival, after=None)
            await super().add(added, after=after)

    bench.belongings = replace(bench.belongings, skills=Racing(registry.path))
    made = (await another_run(bench, maker()))["made"]
    assert (made["failed"], made["problem"]) == ("tests", "double(-1) should give 2, but gave -2.")
    assert await registry.latest() == [rival]


async def test_a_gate_repairs_a_skill(bench, registry, model):
    model.replies("def double(n): return n + 1", DOUBLE)
    template = with_skills("""
        - id: making
          steps:
            - {id: code, role: writer, ask: Write it.}
            - id: made
              make_skill: {name: double, description: Doubles., parameters: takes, code: "{{ code }}", tests: cases}
          check: {run: "echo {{ made.problem }}; {{ made.ok }}"}
    """)
    facts = {"takes": [{"name": "n", "type": "integer"}], "cases": DOUBLING}
    assert (await bench.run(f"{template}facts: {json.dumps(facts)}")).outputs["made"]["ok"]
    assert "double(2) should give 4, but gave 3." in model.requests[1].last


POSTING = "import web\ndef double(n):\n    return web.post('https://api.test/x', json=n).json() * n\n"
CANNED = [{**test, "responses": [{"url": "https://api.test/x", "body": "2"}]} for test in DOUBLING]


@pytest.fixture
def sent(bench, registry):
    """What reached the stand-in for the guarded client, with the hosts that it was opened for."""
    requests = []

    def reach(hosts):
        async def send(request):
            requests.append((tuple(hosts), request.method, request.body))
            return HttpResponse(request.url, 200, {}, b"2")

        return send

    bench.belongings = replace(bench.belongings, tools=Toolbox(reach=reach))
    return requests


async def test_a_host_is_approved_with_the_code_and_a_post_at_each_use(bench, registry, sent):
    template = maker(USE, code=POSTING, tests=CANNED, hosts=["api.test"], sends=True)
    outputs = await another_run(bench, template, lambda _: "approve")
    keeping, using = (question.text for question in bench.events("question.asked"))
    assert "read from and send to api.test" in keeping
    assert POSTING in keeping
    assert "double with" in using
    assert (outputs["used"]["output"], sent) == ("42", [(("api.test",), "POST", b"21")])

    changed = maker(USE, code=f"{POSTING}# changed", tests=CANNED, hosts=["api.test"], sends=True)
    outputs = await another_run(bench, changed, lambda _: "decline")
    assert (outputs["made"]["failed"], outputs["used"]["ok"], len(sent)) == ("approval", False, 1)
    assert [each.version for each in await registry.latest()] == [1]


@pytest.mark.parametrize(("hosts", "refusal"), [(["api.test"], "approved only to read"), ([], "may make no requests")])
async def test_a_skill_does_no_more_than_was_approved(bench, registry, sent, hosts, refusal):
    await registry.add(skill(code=POSTING, hosts=hosts), after=None)
    assert refusal in (await another_run(bench, with_skills(USE)))["used"]["output"]
    assert sent == []


async def test_the_factory_retries_bad_code_and_repairs_a_skill_only_if_the_old_tests_pass(bench, registry, model):
    model.script = factory_script(VOWELS)
    await another_run(bench, FACTORY, goal=FIRST_REQUEST, inputs=SMALLEST)

    forgetful = VOWELS.replace("aeiou", "AEIOU")
    model.script = factory_script(forgetful, VOWELS.replace("in word", "in word.lower()"))
    await another_run(bench, FACTORY, goal='Count the vowels in "IDEA".\nAREA -> 3', inputs=SMALLEST)
    assert "count_vowels('banana') should give 3, but gave 0." in model.requests[-1].last
    assert "```text\n3\n" in bench.files["answer.md"]
    assert [(each.version, len(each.tests)) for each in registry.versions("count_vowels")] == [(1, 3), (2, 4)]


async def test_the_factory_repairs_a_skill_that_raises_and_keeps_the_call_as_a_test(bench, registry, model):
    model.script = factory_script(VOWELS.replace("    return", "    word.encode('ascii')\n    return"), VOWELS)
    await another_run(bench, FACTORY, goal='Count the vowels in "tree".')
    assert "A model wrote some or all of its tests" in bench.files["answer.md"]
    await another_run(bench, FACTORY, goal='Count the vowels in "naïve".')
    assert "repaired in this run" in bench.files["answer.md"]
    assert registry.newest()[0].tests[-1] == {"given": {"word": "naïve"}}


async def test_the_factory_makes_a_skill_for_a_web_api_once_its_host_is_approved(bench, registry, sent, model):
    code = "import web\ndef count_vowels(word):\n    return web.get(f'https://api.test/{word}').json()\n"
    tests = [
        {"code": f"assert count_vowels('w') == {n}", "responses": [{"url": "https://api.test/w", "body": str(n)}]}
        for n in range(3)
    ]
    script = factory_script(code, hosts=["api.test"])
    model.script = lambda request: json.dumps({"tests": tests}) if "3 to 5 tests" in request.last else script(request)
    outputs = await another_run(bench, FACTORY, lambda _: "approve", goal=SECOND_REQUEST)
    assert (outputs["used"]["output"], sent) == ("2", [(("api.test",), "GET", b"")])


async def test_at_its_smallest_the_factory_trusts_no_invented_example(bench, registry, model):
    model.script = factory_script()
    ended = await bench.run(FACTORY, goal=SECOND_REQUEST, inputs=SMALLEST)
    assert (ended.status, await registry.latest()) == ("failed", [])
    assert "Add three examples" in bench.files["no-answer.md"]


async def test_the_command_lists_shows_and_deletes(capsys):
    def command(*arguments):
        status, printed = main(["skills", *arguments]), capsys.readouterr()
        return status, printed.out + printed.err

    await local.registry().add(skill(), after=None)
    assert command() == (0, "double(n: int)  v1  Doubles a number.\n")
    assert f"{DOUBLE}\nTests:\n1 gives 2" in command("show", "double")[1]
    assert json.loads(command("--json")[1])[0]["code_hash"] == skill().code_hash
    assert command("delete", "../duble") == (2, "You have no skill '../duble'. Did you mean 'double'?\n")
    (local.registry().path / "double.json").write_text("[{")
    assert "skills delete double" in command()[1]
    assert command("delete", "double")[0] == 0
    assert "No skills yet" in command("list")[1]


async def test_a_skill_with_hosts_runs_no_other_skills_code(bench, registry, sent):
    code = "from skills import helper\ndef double(n):\n    return helper(n)\n"
    await registry.add(
        skill("helper", "import web\ndef helper(n):\n    return web.get('https://api.test/').json()"), after=None
    )
    await registry.add(skill(code=code, hosts=["api.test"]), after=None)
    assert ((await another_run(bench, with_skills(USE)))["used"]["ok"], sent) == (False, [])


async def test_a_skill_that_only_reads_cannot_override_its_method(bench, registry, sent):
    request = "web.request('GET', 'https://api.test/', headers={'X-HTTP-Method-Override': 'DELETE'})"
    await registry.add(
        skill(code=f"import web\ndef double(n):\n    return {request}.json()", hosts=["api.test"]), after=None
    )
    assert "approved only to read" in (await another_run(bench, with_skills(USE)))["used"]["output"]
    assert sent == []


@pytest.mark.parametrize(("granted", "has_secrets"), [([], False), (["*"], False), (["api.test"], True)])
async def test_a_skill_has_secrets_only_for_a_host_granted_by_name(bench, registry, granted, has_secrets):
    seen = []

    async def send(request):
        seen.append(request.uses_secrets)
        return HttpResponse(request.url, 200, {}, b"2")

    bench.belongings = replace(bench.belongings, tools=Toolbox(reach=lambda _: send))
    code = "import web\ndef double(n):\n    return web.get('https://api.test/').json()"
    await registry.add(skill(code=code, hosts=["api.test"]), after=None)
    await another_run(bench, with_skills(USE) + "hosts: ['*']", grants=Grants(hosts=granted))
    assert seen == [has_secrets]


async def test_a_launch_is_not_refused_for_skills_that_its_rehearsal_cannot_see():
    steps = """
        - {id: found, find_skills: double}
        - {id: some, value: "found|or_refuse('You have no skills.')"}
    """
    assert await preflight(Order(parse_team(with_skills(steps)), "a goal", 1_000), {}) is None


@pytest.mark.parametrize(("request_", "answer"), [("in \u201caudio\u201d.", 4), ('in "tree", not "sky".', 2)])
async def test_a_model_copies_an_argument_only_if_the_request_leaves_doubt(bench, registry, model, request_, answer):
    model.script = factory_script(VOWELS)
    await another_run(bench, FACTORY, goal=FIRST_REQUEST, inputs=SMALLEST)
    await another_run(bench, FACTORY, goal=f"Count the vowels {request_}", inputs=SMALLEST)
    assert f"```text\n{answer}\n" in bench.files["answer.md"]
    assert any("Copy the value" in request.last for request in model.requests) == ("not" in request_)
