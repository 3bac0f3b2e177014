"""With `prompts: closed`, nothing that a buyer can open quotes the team file."""

import json
import re
from pathlib import Path
from textwrap import dedent
from typing import get_args

import pytest

from agents_runtime.core.events import Event
from agents_runtime.core.tools import Grants
from agents_runtime.effects.veil import STAND_INS
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from agents_runtime.testing.model_server import Answer
from marketplace.catalog.services import add_version, save_private_team
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import files, queries, services, sharing
from tests.support.accounts import give_password, reauthenticate
from tests.support.carrying import carried
from tests.support.leaks import Notebook, equipped, secrets_in
from tests.support.listings import published
from tests.support.sweeping import addresses_of, text_of
from tests.support.teams import schema_of, team, verdict

SECRETIVE = Path(__file__).with_name("closed_team.yaml").read_text()
CLOSED = "prompts: closed\nfacts: {recipe: SECRET_fact}\n"
FAILING = {
    "template_error": "- {id: a, role: writer, ask: a}\n- {id: b, value: 'project[recipe]'}",
    "unusable_reply": "- {id: a, role: writer, ask: a, returns: {type: object, required: [SECRET_field]}}",
    "check_failed": "- {id: a, text: a, check: {run: 'echo SECRET_check; false', rounds: 0}}",
    "provider_refused": "- {id: a, role: writer, ask: SECRET_last}",
}


def discreet(request):
    """Scripted: a model that repeats nothing, behind a provider whose error quotes the last request."""
    schema = json.dumps(schema_of(request))
    if "SECRET_last" in request.text:
        return Answer(status=400, error={"message": f"Cannot answer {request.text}"})
    if "verdict" in schema:
        return verdict("approve", "It is sound.")
    if "helpers" in schema:
        return json.dumps({"tool": "helpers", "arguments": {"task": "Tidy up."}})
    return '{"lessons": ["Be brief."]}' if "lessons" in schema else "{}" if "SECRET_field" in schema else "Plain words."


def launched(user, version, goal="a goal", **more):
    return services.launch(user=user, version=version, goal=goal, cap_micros=300_000, **more)


def told(run):
    return json.dumps(queries.events(run.pk, after=0)) + run.detail


def everything_read_by(user, runs):
    addresses = set()
    for run in runs:
        sharing.share(run=run)
        run.refresh_from_db()
        known = {"run_id": run.pk, "token": run.share_token, "slug": run.version.listing.slug, "path": "notes.md"}
        addresses |= addresses_of(known)
        addresses.add(f"/runs/{run.pk}/fork?step=first")
    addresses.add(f"/agents/{user.party.installs.get().pk}/update")
    responses = {each: (user.api if each.startswith("/api/") else user.browser).get(each) for each in addresses}
    give_password(user)
    reauthenticate(user.browser)
    responses["/account/export"] = user.browser.post("/account/export")
    return {address: (response.status_code, text_of(response)) for address, response in responses.items()}


def test_no_route_shows_a_buyer_a_closed_teams_words(person, buyer, model):
    creator = person()
    version = published(creator, SECRETIVE)
    buyer.browser.post(f"/teams/{version.listing.slug}/install", {"version": 1, "cap": "0.30"})
    published(creator, SECRETIVE.replace("SECRET_ask", "SECRET_reworded"))
    model.script = discreet
    refused, memory = equipped(launched(buyer, version)), Notebook()
    model.script = lambda request: "The end." if "SECRET_last" in request.text else discreet(request)
    finished = equipped(services.continue_run(run=refused, cap_micros=300_000), memory)
    assert (refused.stop_reason, finished.stop_reason) == ("provider_refused", "completed")

    read = everything_read_by(buyer, [refused, finished])
    assert {address: secrets_in(text) for address, (_, text) in read.items() if secrets_in(text)} == {}
    for address in (f"/api/v1/runs/{finished.pk}/events", f"/shared/{finished.share_token}/events"):
        assert "The game is over." in read[address][1]
    for download in (f"/runs/{finished.pk}/download", f"/runs/{finished.pk}/repository", "/account/export"):
        assert "Plain words." in read[download][1]
    assert [status for address, (status, _) in read.items() if address.endswith("/update")].count(200) == 1
    assert (len(memory.notes), secrets_in(str(memory.notes))) == (2, set())
    assert [address for address, (status, _) in read.items() if status >= 500 and address != "/healthz"] == []
    outputs = queries.ending(finished).outputs
    assert (outputs["last"], outputs["each"]) == ("The end.", ["Plain words."])
    assert outputs["talk"] == [{"role": "writer", "text": "Plain words."}]


def test_the_changes_between_an_open_and_a_closed_version_quote_nothing_closed(person, client):
    creator, steps = person(), "- {id: a, role: writer, ask: a}"
    listing = published(creator, team(steps)).listing
    published(creator, team(steps) + CLOSED)
    published(creator, team(steps) + "summary: Open again.")
    for number, changed in ((2, "Facts"), (3, "Summary")):
        page = client.get(f"/teams/{listing.slug}/versions/{number}").text
        assert (changed in page, secrets_in(page)) == (True, set())


def test_a_drafts_test_run_shows_its_creator_everything_and_cannot_be_shared(buyer, model):
    scratch = save_private_team(owner=buyer, template=SECRETIVE).listing
    scratch.is_scratch = True
    scratch.save()
    model.script = discreet
    run = equipped(launched(buyer, add_version(scratch, parse_team(SECRETIVE))))
    quoted = "fact text field rule reason command stdin check argument item kind memo task persona whisper mark card"
    assert secrets_in(told(run)) >= {f"SECRET_{each}" for each in [*quoted.split(), "result", "inner", "last"]}
    with pytest.raises(Conflict, match="can quote your closed prompts"):
        sharing.share(run=run)


@pytest.mark.parametrize("reason", FAILING)
def test_a_failure_names_its_cause_and_quotes_nothing(person, buyer, model, reason):
    model.script = discreet
    run = carried(launched(buyer, published(person(), team(FAILING[reason]) + CLOSED)))
    assert run.stop_reason == reason
    assert run.detail.endswith("The details are closed, like this team's prompts.")
    assert not secrets_in(told(run))


def test_a_buyer_whose_input_makes_a_tool_fail_at_length_gets_no_file_that_quotes_it(person, buyer):
    code = "print(open('{{ sheet }}').read()); 1 / {{ n }}  # SECRET_code"
    steps = f'- {{id: a, use: python, arguments: {{code: "{code}"}}}}'
    inputs = "tools: [python]\ninputs: {n: {type: integer}, sheet: {type: file}}\n"
    given = {
        "inputs": {"n": "0", "sheet": "inputs/sheet/a.txt"},
        "files": files.keep({"inputs/sheet/a.txt": b"x" * 5_000}),
    }
    terms = Terms(grants=Grants(tools=("python",)), **given)
    run = equipped(launched(buyer, published(person(), team(steps) + CLOSED + inputs), terms=terms))
    assert "SECRET_code" in str([entry.private for entry in queries.entries(run, types=["tool.returned"])])
    assert (list(queries.files(run)), secrets_in(told(run))) == (["inputs/sheet/a.txt"], set())


def test_a_closed_run_forks_and_the_rehearsal_fills_in_no_title_either(person, buyer, model):
    steps = """
    - {id: a, title: "{{ project[recipe] }}", run: echo SECRET_output}
    - {id: b, role: writer, ask: '{{ a.output }}'}"""
    model.script = discreet
    first = carried(launched(buyer, published(person(), team(dedent(steps)) + CLOSED)))
    second = carried(services.fork(run=first, step="b", correction="Shorter.", cap_micros=300_000))
    assert ("SECRET_output" in model.requests[-1].text, "Shorter." in model.requests[-1].text) == (True, True)
    assert (second.status, secrets_in(told(second))) == ("succeeded", set())


def test_a_launch_that_fails_its_rehearsal_quotes_nothing_whatever_the_buyer_asks_for(person, buyer):
    with pytest.raises(Refusal, match="creator must mend") as refused:
        launched(buyer, published(person(), SECRETIVE), "rehearsal", terms=Terms(shows_prompts=True))
    assert not secrets_in(str(refused.value))


def test_a_person_can_play_only_a_role_that_the_creator_offered(person, buyer):
    version = published(person(), SECRETIVE)
    with pytest.raises(Refusal, match="whoever played writer would read them"):
        launched(buyer, version, terms=Terms(people={"writer": "buyer"}))
    assert launched(buyer, version, terms=Terms(people={"guest": "buyer"})).status == "queued"
    page = buyer.browser.get(f"/teams/{version.listing.slug}/launch").text
    assert re.findall(r'<label for="seat-(\d)">(\w+)', page) == [("0", "guest")]


def test_a_replay_gives_the_model_what_the_buyer_was_not_shown(person, buyer, model):
    steps = "- {id: a, run: echo SECRET_output}\n- {id: b, role: writer, ask: 'SECRET_last {{ a.output }}'}"
    model.script = discreet
    first = carried(launched(buyer, published(person(), team(steps) + CLOSED)))
    model.replies("Done.")
    second = carried(services.continue_run(run=first, cap_micros=300_000))
    assert "SECRET_output" in model.requests[-1].text
    assert (second.status, secrets_in(told(second))) == ("succeeded", set())


def test_a_new_kind_of_event_must_be_veiled_or_listed_here_as_one_that_a_buyer_may_see():
    plain = "run.started run.ended step.started step.finished call.reserved call.text call.reused recorded"
    plain += " file.written files.planned question.asked question.answered"
    plain += " hire.started hire.ended hire.reused wage.paid"
    assert {each.model_fields["type"].default for each in get_args(get_args(Event)[0])} == {*STAND_INS, *plain.split()}
