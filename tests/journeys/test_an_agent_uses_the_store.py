"""The official MCP and A2A clients, on the real stack."""

import threading
import uuid
from contextlib import asynccontextmanager

import httpx
import httpx2
import mcp
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.utils import errors
from mcp.client.streamable_http import streamable_http_client
from websockets.exceptions import InvalidStatus

from agents_runtime.testing.model_server import Answer
from tests.support import manual
from tests.support.teams import ASKS_A_COLOUR, THREE_FILES, TIP_PROGRAM, company_reply
from tests.support.waiting import PATIENCE_S, eventually

State = types.TaskState


def as_(customer):
    return {"headers": {"Authorization": f"Bearer {customer.token}"}, "timeout": PATIENCE_S, "trust_env": False}


@asynccontextmanager
async def over_mcp(customer):
    async with (
        httpx2.AsyncClient(**as_(customer)) as http,
        mcp.Client(streamable_http_client(f"{customer.url}/mcp", http_client=http)) as client,
    ):
        yield client


async def use(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).structured_content


@asynccontextmanager
async def over_a2a(customer, *, streaming=True):
    async with httpx.AsyncClient(**as_(customer)) as http:
        yield await create_client(customer.url, ClientConfig(httpx_client=http, streaming=streaming))


def message(text, task="", **metadata):
    sent = types.Message(
        message_id=uuid.uuid4().hex, role="ROLE_USER", parts=[types.Part(text=text)], task_id=task, metadata=metadata
    )
    return types.SendMessageRequest(message=sent)


async def heard(client, request):
    return [news async for news in client.send_message(request)]


def test_the_examples_run_as_they_are_written(customer, model, tmp_path):
    model.script = company_reply
    printed = manual.python("agents.md", tmp_path, STORE=customer.url, TOKEN=customer.token)
    assert printed == [TIP_PROGRAM + "\n"] * 2


async def test_an_mcp_client_finds_a_team_runs_it_answers_it_and_reads_its_file(customer, model):
    model.replies("a note ✓")
    slug, told = customer.save(ASKS_A_COLOUR), []

    async def on_progress(progress, total, line):
        told.append(line)

    async with over_mcp(customer) as client:
        assert "solo" in [each["team"] for each in (await use(client, "search_teams", query="solo"))["teams"]]
        assert (await use(client, "describe_team", team=slug))["slug"] == slug
        order = {"team": slug, "goal": "a goal", "cap_usd": 0.05, "idempotency_key": "once"}
        run = (await use(client, "start_run", **order))["run"]
        assert (await use(client, "start_run", **order))["run"] == run
        while "question" not in (report := await use(client, "follow_run", run=run)):
            assert "stop_reason" not in report
        wrong = await client.call_tool("answer_question", {"question": report["question"]["id"], "text": "green"})
        assert wrong.is_error
        await use(client, "answer_question", question=report["question"]["id"], text="blue")
        while "stop_reason" not in report:
            followed = await client.call_tool("follow_run", {"run": run}, progress_callback=on_progress)
            report = followed.structured_content
        assert (report["status"], report["paid"], list(report["files"])) == ("succeeded", "$0.0002", ["note.txt"])
        assert (await use(client, "read_file", run=run, path="note.txt"))["text"] == "a note ✓"
        assert (await use(client, "read_file", run=run, path="../x"))["error"]["code"] == "not_found"
    assert any("note.txt" in line for line in told)
    assert "Write in blue" in model.requests[0].last


async def test_an_installed_team_is_a_tool_with_its_inputs(customer, model):
    model.replies(Answer("slow", pause=(held := threading.Event())))
    slug = customer.save(THREE_FILES + "inputs:\n  tone: {type: choice, choices: {dry: Plain., warm: Kind.}}\n")
    customer.post("installs", json={"team": slug, "cap_micros": 30_000}).raise_for_status()
    async with over_mcp(customer) as client:
        tool = (await client.list_tools()).tools[-1]
        assert tool.name == f"run_{slug}"
        assert tool.input_schema["properties"]["inputs"]["properties"]["tone"]["enum"] == ["dry", "warm"]
        started = await use(client, tool.name, goal="a goal", inputs={"tone": "warm"})
        await eventually(lambda: model.requests)
        await use(client, "stop_run", run=started["run"])
    run = customer.result(started["run"])
    held.set()
    assert (run["status"], run["cap_micros"], run["inputs"]) == ("stopped", 30_000, {"tone": "warm"})


async def test_an_a2a_client_streams_a_run_answers_it_and_gets_its_file(customer, model):
    model.replies("a note ✓")
    order = message("a goal", team=customer.save(ASKS_A_COLOUR), cap_usd=0.05)
    async with over_a2a(customer) as client:
        first, *_, last = await heard(client, order)
        assert last.status_update.status.state == State.TASK_STATE_INPUT_REQUIRED
        assert last.status_update.status.message.parts[0].text == "Which colour?"
        assert (await heard(client, order))[0].task.id == first.task.id
        news = await heard(client, message("blue", first.task.id))
        assert news[-1].status_update.status.state == State.TASK_STATE_COMPLETED
        streamed = [each.artifact_update.artifact for each in news if each.HasField("artifact_update")]
        task = await client.get_task(types.GetTaskRequest(id=first.task.id))
        assert list(task.artifacts) == streamed
        assert (streamed[0].name, streamed[0].parts[0].raw) == ("note.txt", "a note ✓".encode())
        assert [each.id for each in (await client.list_tasks(types.ListTasksRequest())).tasks] == [task.id]
        with pytest.raises(errors.TaskNotCancelableError):
            await client.cancel_task(types.CancelTaskRequest(id=task.id))


async def test_an_a2a_client_cancels_its_own_task_and_cannot_see_anothers(store, customer, model):
    async with over_a2a(customer, streaming=False) as client:
        (sent,) = await heard(client, message("a goal", team=customer.save(ASKS_A_COLOUR), cap_usd=0.05))
        assert sent.task.status.state == State.TASK_STATE_INPUT_REQUIRED
        async with over_a2a(store.customer(f"{uuid.uuid4().hex}@example.com")) as other:
            with pytest.raises(errors.TaskNotFoundError):
                await other.get_task(types.GetTaskRequest(id=sent.task.id))
        await client.cancel_task(types.CancelTaskRequest(id=sent.task.id))
        customer.result(sent.task.id)
        assert (await client.get_task(types.GetTaskRequest(id=sent.task.id))).status.state == State.TASK_STATE_CANCELED
    assert customer.read("wallet") == {"available_micros": 10_000_000, "held_micros": 0}


@pytest.mark.parametrize(
    ("terms", "code", "words"),
    [(("--limit", "0.04"), "over_token_limit", "token's limit"), (("--scope", "read"), "outside_scope", "scope")],
)
async def test_a_launch_beyond_a_tokens_terms_is_refused_at_every_door(store, model, terms, code, words):
    email = f"{uuid.uuid4().hex}@example.com"
    owner, holder = store.customer(email), store.customer(email, "1", *terms)
    owner.post("installs", json={"team": "solo", "cap_micros": 50_000}).raise_for_status()
    refused = holder.post("runs", json={"team": "solo", "goal": "a goal", "cap_micros": 50_000})
    assert refused.json()["error"]["code"] == code
    async with over_mcp(holder) as client:
        assert (await use(client, "start_run", team="solo", goal="a goal", cap_usd=0.05))["error"]["code"] == code
        assert (await use(client, "run_solo", goal="a goal"))["error"]["code"] == code
    for streaming in (True, False):
        async with over_a2a(holder, streaming=streaming) as client:
            with pytest.raises(errors.A2AError, match=words):
                await heard(client, message("a goal", team="solo", cap_usd=0.05))
    command = holder.command("launch", "solo", "a goal")
    assert (command.returncode, words in command.stderr) == (2, True)
    assert (owner.read("runs")["results"], model.requests) == ([], [])


async def test_a_token_that_may_not_read_is_shown_no_run_at_any_door(store, model):
    model.replies("1", "2", "3")
    email = f"{uuid.uuid4().hex}@example.com"
    owner, holder = store.customer(email), store.customer(email, "1", "--scope", "run")
    owner.result(run := holder.launch(owner.save(THREE_FILES)))
    for accept in ("application/json", "text/event-stream"):
        assert holder.get(f"runs/{run}/events", headers={"Accept": accept}).json()["error"]["code"] == "outside_scope"
    with pytest.raises(InvalidStatus):
        holder.watch(run).__enter__()
    async with over_mcp(holder) as client:
        assert (await use(client, "read_file", run=run, path="one.txt"))["error"]["code"] == "outside_scope"
    async with over_a2a(holder) as client:
        with pytest.raises(errors.A2AError, match="scope"):
            await client.get_task(types.GetTaskRequest(id=run))
    assert "scope" in holder.command("watch", run).stderr


@pytest.mark.parametrize("door", ["mcp", "a2a", "a2a/teams/solo"])
def test_a_door_needs_a_token_and_is_shut_to_other_sites(customer, door):
    assert customer.post(f"{customer.url}/{door}", json={}, headers={"Authorization": ""}).status_code == 401
    assert customer.post(f"{customer.url}/{door}", json={}, headers={"Origin": "https://x.example"}).status_code == 403
