"""Requests from a sandbox. No request leaves the test: each is answered by a function of its own."""

import asyncio

import psutil
import pytest

from agents_runtime.core.outbound import HttpRequest, HttpResponse, Unreachable
from agents_runtime.core.sandbox import Command, SandboxLimits
from agents_runtime.sandbox import channel
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from tests.support.waiting import eventually

PRELUDE = """
import sys
sys.path.append("/opt")
from kit.web import Unreachable, request

def attempt(*arguments, **options):
    try:
        print(request(*arguments, **options).status)
    except Unreachable as error:
        print(error)
"""


async def run(code, outbound, **limits):
    command = Command(("python", "-c", PRELUDE + code), limits=SandboxLimits(**limits), outbound=outbound)
    return (await Bubblewrap().run(command, {})).report().splitlines()


class Echo:
    def __init__(self):
        self.requests = []

    async def __call__(self, request):
        self.requests.append(request)
        if "refused" in request.url:
            raise Unreachable("That host is not granted.")
        return HttpResponse(request.url, 201, {"content-type": "text/plain; charset=latin-1"}, request.body)


async def test_a_request_and_its_answer_arrive_whole_and_there_is_still_no_network():
    echo, body = Echo(), b"\xe9\n\0" * 300_000
    said = await run(
        "import socket\n"
        "body = b'\\xe9\\n\\0' * 300_000\n"
        "got = request('https://a.test/é', 'put', {'X-A': 'b'}, body, follows_redirects=False)\n"
        "print(got.url, got.status, got.body == body, got.text[0], [name for _, name in socket.if_nameindex()])\n"
        "attempt('https://refused.test')",
        echo,
    )
    assert said == ["https://a.test/é 201 True é ['lo']", "That host is not granted."]
    assert echo.requests[0] == HttpRequest("https://a.test/é", "PUT", {"X-A": "b"}, body, follows_redirects=False)


async def test_a_command_without_an_outbound_cannot_use_the_channel_of_another():
    async def meanwhile(request):
        return HttpResponse(request.url, 200, {}, (await run("attempt('https://a.test')", None))[0].encode())

    said = await run("print(request('https://a.test').text)", meanwhile)
    assert said == ["This command may make no requests, or no more."]


async def test_what_is_malformed_or_too_large_is_refused_and_never_sent():
    echo = Echo()
    said = await run(
        "attempt('https://a.test', 'POST', body=bytes(2_000_000))\n"
        "attempt('https://a.test/' + 'a' * 70_000)\n"
        "attempt('https://a.test', headers={'a': 1})\n"
        "attempt('https://a.test', 'GET /')\n"
        "import socket\n"
        "for junk in (b'', b'\\xff\\n', b'[' * 9000 + b'\\n'):\n"
        "    with socket.socket(socket.AF_UNIX) as raw: raw.connect('\\0outbound'); raw.sendall(junk)\n"
        "attempt('https://a.test')",
        echo,
    )
    assert said == [
        "A request's body has at most 1,048,576 bytes.",
        "A request's address and headers have at most 65,536 bytes.",
        *["The request is malformed. Its address, method and headers must be text."] * 2,
        "201",
    ]
    assert len(echo.requests) == 1


async def test_requests_are_counted_and_then_the_channel_closes(monkeypatch):
    monkeypatch.setattr(channel, "MAX_REFUSALS", 1)
    echo = Echo()
    said = await run("for _ in range(4): attempt('https://a.test')", echo, requests=2)
    assert said[:3] == ["201", "201", "One command makes at most 2 requests."]
    assert (said[3], len(echo.requests)) == ("This command may make no requests, or no more.", 2)


async def test_traffic_is_counted_both_ways():
    echo = Echo()
    said = await run("for _ in range(2): attempt('https://a.test', 'POST', body='abcd')", echo, traffic_bytes=10)
    assert (said, len(echo.requests)) == (["201", "One command sends and receives at most 10 bytes."], 1)


async def test_only_so_many_requests_are_under_way_at_once():
    three, under_way, most = asyncio.Barrier(3), set(), []

    async def in_threes(request):
        under_way.add(request.url)
        most.append(len(under_way))
        await three.wait()
        under_way.remove(request.url)
        return HttpResponse(request.url, 200, {}, b"")

    said = await run(
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "print(len(list(Pool(12).map(request, [f'https://a.test/{n}' for n in range(12)]))))",
        in_threes,
        requests_at_once=3,
    )
    assert (said, max(most)) == (["12"], 3)


async def test_cancelling_a_command_cancels_its_requests_and_leaves_nothing_open():
    asked, ended = asyncio.Event(), asyncio.Event()

    async def never(request):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            ended.set()

    before = psutil.Process().num_fds()
    command = asyncio.create_task(run("attempt('https://a.test')", never))
    await asked.wait()
    command.cancel()
    with pytest.raises(asyncio.CancelledError):
        await command
    assert ended.is_set()
    await eventually(lambda: psutil.Process().num_fds() <= before)


async def test_a_fault_of_the_outbound_is_raised_and_not_shown_to_the_program():
    async def faulty(request):
        raise OSError("ours")

    with pytest.raises(OSError, match="ours"):
        await run("attempt('https://a.test')", faulty)
