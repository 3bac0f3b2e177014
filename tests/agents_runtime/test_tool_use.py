"""What holds for every tool: grants, approval, the cap, and crashes."""

import asyncio
from dataclasses import replace

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.core.journal import JournalLost
from agents_runtime.core.outbound import Unreachable, nowhere
from agents_runtime.core.tools import Grants, ToolResult
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import forks
from agents_runtime.engine.order import Order
from agents_runtime.engine.preflight import preflight
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from tests.support.teams import team
from tests.support.tools import Recording, having

USE = team("- {id: used, use: send, arguments: {query: '{{ goal }}', limit: 5}}") + "tools: [send]\n"
GRANTED = Grants(tools=["send"])
UNASKED = Grants(tools=["send"], unasked=["send"])


def acting(result="sent", **traits):
    return Recording("send", result, is_outside=True, acts=lambda _: True, **traits)


async def test_arguments_get_the_types_of_their_parameters_and_text_stays_text(bench):
    bench.belongings = having(send := Recording("send"))
    ended = await bench.run(USE, goal="{{ 7 }}")
    assert (send.uses, ended.outputs) == ([{"query": "{{ 7 }}", "limit": 5}], {"used": {"ok": True, "output": "done"}})


async def test_arguments_that_do_not_fit_never_reach_the_tool(bench):
    bench.belongings = having(send := Recording("send"))
    used = (await bench.run(USE.replace("limit: 5", "limit: five"))).outputs["used"]
    assert (send.uses, used["ok"], "$.limit" in used["output"]) == ([], False, True)


@pytest.mark.parametrize(("answer", "uses"), [("approve", 1), ("decline", 0), (None, 0)])
async def test_an_outside_act_waits_for_approval_even_from_a_buyer_who_takes_no_questions(bench, answer, uses):
    bench.belongings = having(send := acting())
    assert ((await bench.run(USE, goal="the text", grants=GRANTED)).status, send.uses) == ("waiting", [])
    assert '"query": "the text"' in bench.events("question.asked")[0].text
    bench.answer(answer)
    ended = await bench.run(USE, goal="the text", grants=GRANTED)
    assert (len(send.uses), ended.outputs["used"]["ok"]) == (uses, bool(uses))


@pytest.mark.parametrize(("answer", "uses"), [("approve", 2), ("decline", 1)])
@pytest.mark.parametrize("cut_by", ["crash", "stop"])
async def test_an_act_that_was_cut_is_repeated_only_if_the_buyer_says_so(bench, cut_by, answer, uses):
    async def cut(_):
        send.result = "sent"
        if cut_by == "crash":
            raise JournalLost("the process died")
        bench.halt.stop()
        await asyncio.Event().wait()

    bench.belongings = having(send := acting(cut))
    if cut_by == "crash":
        with pytest.raises(JournalLost):
            await bench.run(USE, grants=UNASKED)
    else:
        assert (await bench.run(USE, grants=UNASKED)).status == "stopped"
        bench.link()
    assert ((await bench.run(USE, grants=UNASKED)).status, len(send.uses)) == ("waiting", 1)
    assert "may already have happened" in bench.events("question.asked")[0].text
    bench.answer(answer)
    assert ((await bench.run(USE, grants=UNASKED)).status, len(send.uses)) == ("succeeded", uses)


async def test_a_use_survives_every_crash_with_its_files(bench):
    bench.belongings = having(Recording("send", ToolResult("made", changes={"a.bin": b"\xff", "b.txt": b"b"})))
    assert list((await bench.survives_every_crash(USE)).files) == ["a.bin", "b.txt"]


EIGHT = team("- {id: all, for_each: '[1,2,3,4,5,6,7,8]', at_once: 8, steps: [{id: used, use: send}]}") + "tools: [send]"


async def test_paid_tools_draw_on_the_cap_and_a_linked_run_pays_only_for_the_rest(bench):
    bench.belongings = having(send := Recording("send", price_micros=30))
    ended = await bench.run(EIGHT, cap=100)
    assert (ended.status, ended.spent_micros, len(send.uses)) == ("out_of_budget", 90, 3)
    bench.link()
    assert ((await bench.run(EIGHT)).spent_micros, len(send.uses)) == (150, 8)


async def test_a_paid_tool_that_fails_is_free(bench):
    async def down(_):
        raise Unreachable("It is down.")

    bench.belongings = having(Recording("send", down, price_micros=30))
    ended = await bench.run(USE)
    assert (ended.spent_micros, ended.outputs["used"]) == (0, {"ok": False, "output": "It is down."})


async def test_a_tool_that_never_answers_is_given_up(bench):
    bench.belongings = having(acting(lambda _: asyncio.Event().wait()))
    bench.limits, bench.halt = replace(bench.limits, tool_s=0.01), Halt()
    assert "may still have had its effect" in (await bench.run(USE, grants=UNASKED)).outputs["used"]["output"]


@pytest.mark.parametrize("path", ["../out.txt", "/etc/x", ".git/hooks/pre-commit"])
async def test_a_tool_cannot_save_a_file_outside_the_project(bench, path):
    bench.belongings = having(Recording("send", ToolResult("made", changes={path: b"x"})))
    ended = await bench.run(USE)
    assert (ended.files, ended.outputs["used"]["ok"]) == ({}, False)


async def test_an_optional_tool_is_absent_until_it_is_granted(bench):
    bench.belongings = having(send := acting())
    ended = await bench.run(
        USE.replace("tools:", "optional_tools:").replace("steps:", "steps:\n  - {id: t, value: project.tools}")
    )
    assert (send.uses, ended.outputs["t"], ended.outputs["used"]["ok"]) == ([], [], False)


async def test_a_tool_reaches_only_hosts_that_were_both_declared_and_granted(bench):
    reached = []
    tools = replace(having(Recording("send")).tools, reach=lambda hosts: reached.append(hosts) or nowhere)
    bench.belongings = replace(bench.belongings, tools=tools)
    await bench.run(USE + "hosts: [a.test, b.test]", grants=Grants(hosts=["b.test", "c.test", "*"]))
    assert reached == [("b.test",)]


@pytest.mark.parametrize(
    ("declares", "grants", "complaint"),
    [
        ("tools: [send]", {}, "cannot work without send"),
        ("tools: [search]", {}, "search is not set up here. Name a server."),
        ("optional_tools: [search]", {"tools": ["search"]}, "search is not set up here"),
        ("tools: [sned]", {}, "Did you mean 'send'"),
        ("optional_tools: [search]", {"tools": ["send"]}, "does not use a tool 'send'"),
        ("hosts: [a.test]", {"hosts": ["b.test"]}, "does not ask for the host"),
        ("hosts: [a.test]", {"hosts": ["*"]}, "does not ask for the host"),
        ("hosts: ['*']", {"hosts": ["https://a.test/"]}, "must be a host's name"),
    ],
)
async def test_what_is_not_granted_or_not_set_up_is_said_before_launch(bench, declares, grants, complaint):
    order = Order(parse_team(team("- {id: a, text: a}") + declares), "g", 1000, terms=Terms(grants=grants))
    with pytest.raises(BadInput, match=complaint):
        await preflight(order, {}, toolbox=having(acting(), missing={"search": "Name a server."}).tools)


async def test_the_rehearsal_before_launch_uses_no_tool():
    order = Order(parse_team(USE), "g", 1000, terms=Terms(grants=UNASKED))
    await preflight(order, {}, toolbox=having(send := acting()).tools)
    assert send.uses == []


def test_a_step_can_name_only_a_tool_that_its_team_declares():
    with pytest.raises(BadInput, match="'send' is not in the team's `tools`"):
        parse_team(USE.replace("tools: [send]", ""))


async def test_an_approval_is_of_the_act_that_was_shown(bench):
    bench.belongings = having(send := acting())
    await bench.run(USE, goal="shown", grants=GRANTED)
    bench.answer("approve")
    assert ((await bench.run(USE, goal="another", grants=GRANTED)).status, send.uses) == ("waiting", [])


async def test_a_pause_just_before_an_act_raises_no_doubt_and_keeps_its_approval(bench):
    bench.belongings = having(send := acting(price_micros=30))
    await bench.run(USE, grants=GRANTED)
    bench.answer("approve")
    append = bench.journal.append

    async def pausing(entry):
        await append(entry)
        if entry.event.type == "tool.called":
            bench.halt.pause()

    bench.journal.append = pausing
    assert ((await bench.run(USE, grants=GRANTED)).status, send.uses) == ("waiting", [])
    bench.journal.append, bench.halt = append, Halt()
    ended = await bench.run(USE, grants=GRANTED)
    assert (ended.status, ended.spent_micros, len(send.uses)) == ("succeeded", 30, 1)


async def test_a_tool_that_goes_missing_interrupts_the_run_until_it_is_back(bench):
    bench.belongings = equipped = having(acting())
    await bench.run(USE, grants=GRANTED)
    bench.answer("approve")
    bench.belongings = having(missing={"send": "Mend the settings."})
    ended = await bench.run(USE, grants=GRANTED)
    assert (ended.stop_reason, ended.detail.endswith("Mend the settings.")) == ("platform_fault", True)
    bench.link()
    bench.belongings = equipped
    assert (await bench.run(USE, grants=GRANTED)).outputs["used"]["ok"]


async def test_a_fork_waives_no_approval(bench, model):
    model.replies("a draft")
    await bench.run(team("- {id: draft, role: writer, ask: Write.}"))
    terms, _ = forks.fork(bench.journal.entries, Terms(grants=UNASKED), step="draft", correction="Shorter.")
    assert terms.grants == GRANTED
