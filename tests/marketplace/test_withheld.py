"""Until its fee is paid, nothing that a buyer can open holds a word of the team's work."""

import asyncio
import json
import re
from pathlib import Path
from typing import get_args

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter
from django.db import transaction

from agents_runtime.core.events import Event
from agents_runtime.core.memory import Note
from agents_runtime.core.tools import Grants
from agents_runtime.engine.terms import Terms
from agents_runtime.template import parse_team
from agents_runtime.verify.acceptance import Acceptance
from marketplace.api import sockets
from marketplace.previews import deliveries
from marketplace.refusals import Refusal, Withheld
from marketplace.runs import buying, equipping, queries, services, sharing, veil, waiting
from marketplace.runs.models import Run
from tests.support import runs
from tests.support.accounts import give_password, reauthenticate
from tests.support.carrying import carried
from tests.support.deals import CHECKED, TEAM, ended, order, priced
from tests.support.memory import on_this_thread
from tests.support.sweeping import addresses_of, text_of
from tests.support.teams import schema_of, team, verdict

CHATTY = Path(__file__).with_name("withheld_team.yaml").read_text()
PRYING = Terms(checks=Acceptance(rows=[{"run": "cat main.py", "expect": "not this"}]))
FILES = {"main.py": b"print(42)  # CANARY_code"}


def canaries_in(text):
    return set(re.findall(r"CANARY_\w+", text))


def talkative(request):
    schema = json.dumps(schema_of(request))
    if "verdict" in schema:
        return verdict("approve", "CANARY_review")
    if "lessons" in schema:
        return '{"lessons": ["CANARY_lesson"]}'
    return "CANARY_word" if request.text.endswith("word") else "```\nprint(42)  # CANARY_code\n```"


def equipped(run):
    belongings = equipping.belongings_of(run)
    return carried(run, belongings=type(belongings)(belongings.tools))


def answers_to(user, run, methods):
    """Each request is undone, so that none hides what another would have shown."""
    known = {"run_id": run.pk, "token": run.share_token or 1, "slug": run.version.listing.slug, "path": "notes.md"}
    known |= {"question_id": run.questions.get().pk, "seq": run.entries.filter(type="check").last().seq}
    body = {"goal": "Print it.", "cap": "0.30", "cap_micros": 300_000, "step": "code", "correction": "Again."}
    answers = {}
    for address in {*addresses_of(known), f"/runs/{run.pk}/fork?step=code"} - {"/api/v1/schema"}:  # slow, and of no run
        is_api = address.startswith("/api/")
        client, kind = (user.api, {"content_type": "application/json"}) if is_api else (user.browser, {})
        for method in methods if str(run.pk) in address or address == "/account/export" else ["get"]:
            with transaction.atomic():
                answer = client.post(address, body, **kind) if method == "post" else client.get(address)
                others = user.runs.exclude(pk=run.pk) if method == "post" else ()
                begun = [queries.events(each.pk, after=0) for each in others]
                assert answer.status_code < 500 or address == "/healthz", address
                answers[method, address] = text_of(answer) + json.dumps(begun)
                transaction.set_rollback(True)
    return answers


def leaks(answers):
    return {request: found for request, text in answers.items() if (found := canaries_in(text))}


async def feed(user, run):
    headers = [(b"authorization", f"Bearer {user.token}".encode())]
    scope = {"type": "websocket", "path": f"/ws/runs/{run.pk}", "query_string": b"", "headers": headers}
    socket, told = ApplicationCommunicator(URLRouter(sockets.routes), scope), []
    await socket.send_input({"type": "websocket.connect"})
    while (message := await socket.receive_output(60))["type"] != "websocket.close":
        told.append(message.get("text", ""))
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(60)
    return "".join(told)


def test_no_route_shows_the_work_until_it_is_bought(person, buyer, model, monkeypatch, settings):
    model.script = talkative
    give_password(buyer)
    reauthenticate(buyer.browser)
    run = equipped(order(buyer, priced(person(), "per_success", template=CHATTY), terms=PRYING))
    question = run.questions.get()
    for page in (f"/runs/{run.pk}", f"/runs/{run.pk}/files", "/inbox", f"/inbox/{question.pk}"):
        assert not canaries_in(buyer.browser.get(page).text)
    assert not canaries_in(buyer.api.get("/api/v1/inbox").text + buyer.api.get(f"/api/v1/runs/{run.pk}").text)
    waiting.answer(run=run, step="approval", text="approve")
    Run.objects.filter(pk=run.pk).update(lease_expires_at=None)
    sharing.share(run=(run := equipped(run)))
    run.refresh_from_db()
    assert (run.stop_reason, run.is_withheld) == ("acceptance_failed", True)

    answers = answers_to(buyer, run, ["get", "post"])
    assert leaks(answers) == {}
    assert not deliveries.find(run.pk).files
    page, events = answers["get", f"/runs/{run.pk}"], queries.events(run.pk, after=0)
    assert all(words in page for words in ("The work is withheld", "4 files", "Buy for $0.10", "cat main.py"))
    assert [each["seq"] for each in events] == list(range(1, run.last_seq + 1))
    reviews = [(each["reviewer"], each["title"], each["verdict"]) for each in events if each["type"] == "review"]
    assert reviews == [("The critic", "Code", "approved")]
    assert {"Take notes", "It starts", "Acceptance row 1"} <= {each.get("title") for each in events}
    on_this_thread(monkeypatch)
    monkeypatch.setattr("channels.db.close_old_connections", lambda: None)  # it would end the test's transaction
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    told = async_to_sync(feed)(buyer, run)
    assert ("run.ended" in told, canaries_in(told)) == (True, set())

    assert buyer.browser.post(f"/runs/{run.pk}/buy", {"price_micros": 100_000}).status_code == 302
    for page, words in {
        "": "Afterwards you bought the work for $0.10.",
        "/verdict": "CANARY_code",
        "/download": "CANARY_code",
        "/repository": "CANARY_code",
        "/receipt": "CANARY_review",
        "/documents": "CANARY_word",
    }.items():
        assert words in text_of(buyer.browser.get(f"/runs/{run.pk}{page}"))
    receipt, shown = (buyer.api.get(f"/api/v1/runs/{run.pk}{rest}").json() for rest in ("/receipt", ""))
    assert "Write CANARY_word" in [call["title"] for call in receipt["calls"]]
    assert (shown["withheld"], shown["offer"], shown["outputs"]["word"]) == (False, None, "CANARY_word")
    assert "CANARY_code" in shown["detail"]
    assert not buyer.memories.exists()
    equipping.remember_at_last(Run.objects.get(pk=run.pk))
    assert {"CANARY_word", "CANARY_lesson"} <= {memory.text for memory in buyer.memories.all()}
    assert runs.audit() == []


def test_a_verified_run_pays_its_fee_and_is_shown_at_once(person, buyer, model):
    model.script = talkative
    template = team("- {id: one, role: writer, ask: code, writes: main.py, review: {by: critic}}")
    run = carried(order(buyer, priced(person(), "per_success", template=template)))
    assert (run.verdict, run.is_veiled, run.reviews.get().reasons) == ("verified", False, ["CANARY_review"])
    assert "CANARY_code" in text_of(buyer.api.get(f"/api/v1/runs/{run.pk}/archive"))


def test_an_unknown_kind_or_field_is_hidden_and_every_known_kind_has_been_decided():
    over = veil.Veil(parse_team(TEAM)).over
    assert over({"seq": 3, "type": "novel", "text": "CANARY_a"}) == {
        "seq": 3,
        "type": "recorded",
        "step": "",
        "withheld": True,
    }
    assert "novel" not in over({"type": "step.finished", "step": "one", "novel": "CANARY_a"})
    kinds = [each.model_fields["type"].default for each in get_args(get_args(Event)[0])]
    assert set(kinds) == set(veil._SHOWN)


def test_a_launch_that_would_give_the_work_a_way_out_is_refused(person, buyer):
    template = TEAM + "optional_tools: [fetch, skills, save_team]\nhosts: ['*']\n"
    version = priced(person(), "per_success", template=template)
    for cause, terms in {
        **{f"leave through {tool}": {"grants": Grants(tools=(tool,))} for tool in ("fetch", "skills", "save_team")},
        "leave through mine.example": {"grants": Grants(hosts=("mine.example",))},
        "whoever played a role would read it": {"people": {"critic": "buyer"}},
        "its questions could quote it": {"attended": True},
    }.items():
        with pytest.raises(Refusal, match=cause):
            order(buyer, version, terms=CHECKED.model_copy(update=terms))


def test_a_withheld_run_writes_no_memory_and_has_no_skills(person, buyer):
    belongings = equipping.belongings_of(order(buyer, priced(person(), "per_success")))
    asyncio.run(belongings.memory.keep(Note("fact", "CANARY_fact")))
    assert (buyer.memories.exists(), belongings.skills) == (False, None)


def test_only_a_continuation_can_follow_it_and_that_stays_withheld_though_the_team_has_become_free(person, buyer):
    version = priced(person(), "per_success")
    run = ended(order(buyer, version), "stopped", files=FILES)
    type(version.listing).objects.filter(pk=version.listing_id).update(pricing="free", price_micros=0)
    run = Run.objects.get(pk=run.pk)
    with pytest.raises(Withheld):
        services.change(run=run, goal="Print it.", cap_micros=300_000, terms=Terms(), version=run.version)
    with pytest.raises(Withheld):
        services.fork(run=run, step="one", correction="Again.", cap_micros=300_000)
    linked = services.continue_run(run=run, cap_micros=300_000)
    assert (linked.is_withheld, linked.fee_micros) == (True, 100_000)
    ended(linked, files=FILES)
    assert queries.files(Run.objects.get(pk=run.pk)).keys() == FILES.keys()  # one fee pays for both


def test_what_a_withheld_run_hired_is_withheld_with_it(person, buyer):
    parent, hired = order(buyer, priced(person(), "per_success")), runs.launch(buyer)
    ended(hired, "unchecked", files=FILES)
    Run.objects.filter(pk=hired.pk).update(hired_by=parent)
    assert buyer.api.get(f"/api/v1/runs/{hired.pk}/archive").json()["error"]["code"] == "withheld"
    buying.buy(run=ended(parent, "gave_up", files=FILES), price_micros=100_000)
    assert "CANARY_code" in text_of(buyer.api.get(f"/api/v1/runs/{hired.pk}/archive"))
