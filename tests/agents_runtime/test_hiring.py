"""A team hires another, or pays a person, from its own cap."""

import json

import pytest

from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput
from agents_runtime.core.hiring import Job
from agents_runtime.core.tools import Grants
from agents_runtime.effects.halt import Halt
from agents_runtime.engine import forks, hires, history
from agents_runtime.engine.dry_run import dry_run
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from agents_runtime.workspace.files import reference
from tests.support.hiring import Agency
from tests.support.teams import team

HIRE = "- {id: job, hire: {team: helper, cap: 0.01}}"
WAGE = team("- {id: opinion, role: writer, question: Well, to: critic, wage: 0.01}")


@pytest.fixture
def agency(bench, model):
    model.script = lambda _: "Done."
    bench.belongings = Belongings(hiring=Agency(is_prompt=False))
    return bench.belongings.hiring


def finish(bench, agency, *how, **more):
    """Ends the latest hire."""
    offer = [entry for entry in bench.journal.entries if entry.event.type == "hire.started"][-1]
    bench.journal.entries.append(agency.ending(offer, *how, **more))
    bench.halt = Halt()


async def test_the_team_is_chosen_once_and_its_work_comes_back(bench, agency):
    template = team("""
        - {id: note, text: hello, writes: note.txt}
        - id: job
          hire: {search: "does {{ goal }}", cap: 0.01, goal: "Do {{ note }}", accept: ["test {{ note }}"], into: got}
        - {id: told, text: "{{ job.outputs.answer }} {{ files[job.files[0]] }}"}
    """)
    for _ in range(2):
        assert (await bench.run(template)).status == "waiting"
    assert agency.jobs == [Job(search="does a goal", goal="Do hello", cap_micros=10_000, accept=("test hello",))]
    await bench.journal.put(reference(b"made").digest, b"made")
    finish(bench, agency, files={"it.txt": reference(b"made")})
    ended = await bench.run(template)
    assert (ended.status, ended.spent_micros, ended.outputs["told"]) == ("succeeded", 300, "42 made")
    assert bench.files == {"note.txt": "hello\n", "got/it.txt": "made"}


async def test_hires_and_calls_at_once_wait_for_room_in_the_cap(bench, agency):
    template = team("""
        - id: all
          parallel:
            - {id: first, hire: {team: helper, cap: 0.01}}
            - {id: second, hire: {team: helper, cap: 0.01}}
            - {id: call, role: writer, ask: hello}
    """)
    assert (await bench.run(template, cap=11_000)).status == "waiting"
    assert (len(agency.jobs), bench.events("call.reserved")) == (1, [])
    while bench.ended.status == "waiting":
        entries = bench.journal.entries
        assert history.spent_micros(entries) + history.lent_micros(entries) <= 11_000
        finish(bench, agency)
        await bench.run(template, cap=11_000)
    assert (bench.ended.status, bench.ended.spent_micros) == ("succeeded", 800)


async def test_a_hire_that_the_cap_cannot_cover_is_not_made(bench, agency):
    ended = await bench.run(team(HIRE), cap=9_999)
    assert (ended.stop_reason, agency.jobs) == ("cap_reached", [])
    assert ended.detail == "The next hire needs $0.01 set aside, and $0.009999 is left."


@pytest.mark.parametrize(
    ("reason", "more", "ends"),
    [
        ("check_failed", {}, "gave_up"),
        ("completed", {"is_unpaid": True}, "gave_up"),
        ("provider_down", {}, "provider_down"),
    ],
)
async def test_a_hire_that_fails_ends_the_run_and_delivers_nothing(bench, agency, reason, more, ends):
    await bench.run(team(HIRE))
    finish(bench, agency, reason, files={"it.txt": reference(b"made")}, **more)
    ended = await bench.run(team(HIRE))
    assert (ended.stop_reason, ended.spent_micros, ended.files) == (ends, 300, {})
    assert ("Its own words." in ended.detail) == (reason == "check_failed")


async def test_an_optional_hire_may_be_refused_and_a_written_team_may_not_hire(bench, agency):
    ended = await bench.run(team(f"""
        - {{id: job, hire: {{team: nobody, cap: 1, optional: true}}}}
        - {{id: inner, team: {json.dumps("{% raw %}" + team(HIRE) + "{% endraw %}")}}}
    """))  # fmt: skip
    assert (ended.status, ended.outputs["job"]["failed"], agency.jobs) == ("succeeded", "not_hired", [])
    assert "may not hire" in ended.outputs["inner"]["problem"]


async def test_a_continuation_takes_up_a_hire_that_was_cut_short_and_reuses_one_that_finished(bench, agency):
    await bench.run(team(HIRE))
    finish(bench, agency, "stopped", is_dismissed=True)
    bench.link()
    bench.link()
    await bench.run(team(HIRE))
    assert [job.continues for job in agency.jobs] == ["", "hire1"]
    finish(bench, agency)
    bench.link()
    ended = await bench.run(team(HIRE), cap=1)
    assert (ended.outputs["job"]["outputs"], ended.spent_micros, len(agency.jobs)) == ({"answer": "42"}, 0, 2)


@pytest.mark.parametrize(("step", "hired"), [("plan", 1), ("job", 2)])
async def test_a_fork_hires_again_only_for_another_job(bench, agency, step, hired):
    agency.is_prompt = True
    template = team("- {id: plan, role: writer, ask: hello}\n" + HIRE)
    await bench.run(template)
    terms, bench.journal.entries = forks.fork(bench.journal.entries, Terms(), step=step, correction="In red.")
    assert (await bench.run(template, **dict(terms))).status == "succeeded"
    assert [job.goal for job in agency.jobs] == ["a goal", "a goal\n\nIn red."][:hired]


@pytest.mark.parametrize(("person", "wage"), [("guest@example.com", 10_000), ("buyer", 0)])
async def test_a_wage_is_set_aside_for_a_guest_and_never_carried_over(bench, agency, person, wage):
    await bench.run(WAGE, people={"critic": person})
    assert history.lent_micros(bench.journal.entries) == wage
    assert history.lent_micros(history.carry_over(bench.journal.entries)) == 0
    bench.answer("Fine.")
    bench.link()
    assert (await bench.run(WAGE, cap=1, people={"critic": person})).outputs == {"opinion": "Fine."}


def test_a_hired_team_has_no_grant_that_its_employer_lacks():
    wanted = parse_team(team(HIRE) + "tools: [read_file]\noptional_tools: [fetch, http]\nhosts: [a.example, b.example]")
    employers = Grants(tools=("fetch", "email"), hosts=("a.example", "c.example", "*"), unasked=("email",))
    job = Job(goal="g", cap_micros=1, grants=employers)
    assert hires.order_for(job, wanted).terms.grants == Grants(tools=("read_file", "fetch"), hosts=("a.example",))
    with pytest.raises(BadInput, match="It needs http, which"):
        hires.order_for(job, parse_team(team(HIRE) + "tools: [http]"))


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("hire: {cap: 1}", "either `team` or `search`"),
        ("hire: {team: a, search: b, cap: 1}", "either `team` or `search`"),
        ("hire: {team: a}", "cap: is missing"),
        ("hire: {team: a, cap: 0}", r"more than \$0"),
        ("hire: {team: a, cap: '1,5'}", "not an amount in dollars"),
        ("hire: {team: a, cap: 1, accept: ['{{ later }}']}", "uses 'later'"),
        ("role: writer, question: Well, wage: 1", "Name that role in `to`"),
    ],
)
def test_a_faulty_step_is_named(step, fault):
    with pytest.raises(BadInput, match=fault):
        parse_team(team(f"- {{id: job, {step}}}"))


def test_a_dry_run_hires_nobody_and_leaves_out_what_needs_the_result():
    report = dry_run(parse_team(team(HIRE + "\n- {id: told, text: '{{ job.outputs.answer }}'}")), "a goal")
    assert (report.outcome, [(each.kind, each.step) for each in report.not_done]) == (
        "completed",
        [("hire", "job"), ("step", "told")],
    )
