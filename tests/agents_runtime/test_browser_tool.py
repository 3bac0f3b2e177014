"""The `browser` tool, in the real Chromium in the real sandbox. The whole web is a function of the test's own."""

import asyncio
import os
import socket

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.core.outbound import HttpRequest, HttpResponse, Unreachable
from agents_runtime.core.tools import Grants
from agents_runtime.sandbox import chromium
from agents_runtime.steps.people import APPROVE
from agents_runtime.template import parse_team
from agents_runtime.tools import inside, reaching
from agents_runtime.tools.secrets import Secret
from tests.support.using import equip, team, use

HTML = {"content-type": "text/html; charset=utf-8"}
SCRIPT = {"content-type": "text/javascript"}


@pytest.fixture(autouse=True)
def _chromium():
    if not chromium.program():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium. Run `./dev doctor` for the remedy.")


class Web:
    def __init__(self, pages):
        self.pages, self.requests = pages, []

    async def __call__(self, request):
        self.requests.append(request)
        if request.url not in self.pages:
            raise Unreachable("That host is not granted.")
        page = self.pages[request.url]
        status, headers, text = (200, HTML, page) if isinstance(page, str) else page
        return HttpResponse(request.url, status, headers, text.encode())

    @property
    def sent(self):
        return {f"{request.method} {request.url}" for request in self.requests}


def visit(url, *steps):
    return "browser", {"url": url, "actions": [dict(zip(("do", "target", "text"), s, strict=False)) for s in steps]}


def once_loaded(script):
    """A page whose text becomes what the script returns. It looks busy until then, so no test depends on a delay."""
    return f"""<body><script>
    (async () => {{ {script} }})().then((said) => document.body.append(said)).finally(() => fetch('/done'))
    </script><img src="/until-done">"""


class Holding(Web):
    def __init__(self, pages):
        super().__init__(pages)
        self.done = asyncio.Event()

    async def __call__(self, request):
        if not request.url.endswith("done"):
            return await super().__call__(request)
        if request.url.endswith("/done"):
            self.done.set()
        await self.done.wait()
        return HttpResponse(request.url, 200, {}, b"")


async def test_a_form_is_sent_once_the_buyer_approves_with_its_cookies_and_redirect(bench):
    cookies = "a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT\nb=2; Secure"
    form = "<form method=post action=/order><label>Name <input name=who></label><button>Order</button></form>"
    links = "<a href='/a?b'>More</a> <a href=//x.test>X</a>"
    web = Web(
        {
            "https://shop.test/": (200, {**HTML, "set-cookie": cookies, "content-encoding": "gzip"}, form),
            "https://shop.test/order": (303, {"location": "/thanks"}, ""),
            "https://shop.test/thanks": "<title>Done</title><p id=n>订单 7</p>" + links,
        }
    )
    equip(bench, web)
    asked = []

    def approve(question):
        asked.append(len(web.requests))
        return APPROVE

    ordering = visit("https://shop.test/", ("type", "Name", "Zoë"), ("click", "Order"), ("read", "#n"))
    ended = await bench.converse(team(ordering), approve, grants=Grants(tools=("browser",), hosts=("*",)))
    assert asked == [0]
    assert ended.outputs["use_0"]["output"].splitlines()[3:] == [
        'ok read "#n"',
        "订单 7",
        "Address: https://shop.test/thanks (status 200)",
        "Title: Done",
        'Controls: link "More" /a?b, link "X" https://x.test/',
    ]
    _, order, thanks = web.requests
    assert (order.method, order.body, order.headers["Cookie"]) == ("POST", b"who=Zo%C3%AB", "a=1; b=2")
    assert (thanks.method, thanks.follows_redirects) == ("GET", False)


async def test_all_traffic_goes_through_the_outbound_and_a_websocket_reaches_nothing(bench):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        ours = f"127.0.0.1:{listener.getsockname()[1]}"
        script = f"""
            const heard = (from) => new Promise((go) => from.onmessage = (event) => go(event.data));
            const framed = heard(window);
            document.body.append(Object.assign(document.createElement('iframe'), {{src: 'https://frame.test/'}}));
            const installed = heard(navigator.serviceWorker);
            await navigator.serviceWorker.register('/service.js');
            return [
                navigator.onLine,
                await heard(new Worker('/worker.js')), await framed, await installed,
                await fetch('http://{ours}/').catch(() => 'refused'),
                await new Promise((go) => new WebSocket('ws://{ours}/').onerror = () => go('closed')),
            ].join()"""
        tell = "clients.matchAll({includeUncontrolled: true}).then((all) => all[0].postMessage('service'))"
        web = Holding(
            {
                "http://old.test/": (301, {"location": "https://new.test/"}, ""),
                "https://new.test/": "<link rel=stylesheet href=//cdn.test/a.css>" + once_loaded(script),
                "https://cdn.test/a.css": (200, {"content-type": "text/css"}, ""),
                "https://frame.test/": "<script>fetch('/data').then(() => top.postMessage('frame', '*'))</script>",
                "https://frame.test/data": "",
                "https://new.test/worker.js": (200, SCRIPT, "fetch('/w').then(() => postMessage('worker'))"),
                "https://new.test/w": "",
                "https://new.test/service.js": (200, SCRIPT, f"fetch('/s').then(() => {tell})"),
                "https://new.test/s": "",
            }
        )
        [(ok, output)] = await use(bench, visit("http://old.test/"), outbound=web)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert ok
    assert "Text: true,worker,frame,service,refused,closed" in output
    assert f"Not loaded: http://{ours}/ (That host is not granted.)" in output
    assert web.sent == {f"GET {url}" for url in (*web.pages, f"http://{ours}/")}


async def test_a_visit_that_only_reads_sends_only_get_and_head(bench):
    script = """
        navigator.sendBeacon('/a', 'x');
        const kinds = [{method: 'HEAD'}, {method: 'POST', body: 'x'}, {method: 'DELETE'},
                       {headers: {'X-HTTP-Method-Override': 'DELETE'}}];
        return (await Promise.all(kinds.map((kind) => fetch('/a', kind).then(() => 'sent', () => 'held')))).join()"""
    web = Holding({"https://a.test/": once_loaded(script), "https://a.test/a": ""})
    [(_, output)] = await use(bench, visit("https://a.test/", ("read",)), outbound=web)
    assert "sent,held,held,held" in output
    assert "sends only GET and HEAD" in output
    assert web.sent == {"GET https://a.test/", "HEAD https://a.test/a"}


async def test_a_page_is_never_asked_for_with_the_buyers_secret(bench):
    heads = []

    async def answer(reader, writer):
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 2\r\n\r\nhi")
        writer.close()

    ours = ["127.0.0.1"]
    client = reaching.granted(ours, private_hosts=ours, secrets=[Secret("127.0.0.1", "X-Key", "made-up-for-this")])
    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        await client(HttpRequest(url))
        await use(bench, visit(url), outbound=client)
    assert [b"made-up-for-this" in head for head in heads] == [True, False]


async def test_what_cannot_be_opened_says_why(bench):
    archive = {"content-type": "application/zip"}
    web = Web({"https://a.test/": (404, HTML, "No such page"), "https://a.test/a.zip": (200, archive, "PK")})
    results = await use(
        bench,
        visit("file:///etc/hosts"),
        visit("https://a.test/", ("hover", "x")),
        visit("https://other.test/"),
        visit("https://a.test/", ("open", "file:///etc/hosts")),
        visit("https://a.test/a.zip"),
        outbound=web,
    )
    assert [ok for ok, _ in results] == [False] * 5
    assert "starts with https://" in results[0][1]
    assert "'hover' is not one of" in results[1][1]
    assert "Not loaded: https://other.test/ (That host is not granted.)" in results[2][1]
    assert 'FAILED open "file:///etc/hosts": Give an address that starts with https://' in results[3][1]
    assert "(status 404)\nTitle: (none)\nText: No such page" in results[3][1]
    assert "a file to download" in results[4][1]


@pytest.mark.parametrize(("do", "acts"), [("click", True), ("type", True), ("press", True), ("open", False)])
def test_only_clicking_typing_and_pressing_are_acts(do, acts):
    assert inside.tools().ready["browser"].acts(visit("https://a.test/", ("read",), (do, "x"))[1]) is acts


def test_without_chromium_a_team_is_refused_before_launch_with_the_remedy(monkeypatch):
    monkeypatch.setenv("AGENTSTORE_CHROMIUM", "/nowhere/chromium")
    with pytest.raises(BadInput, match="Install Debian's `chromium`"):
        parse_team(team(visit("https://a.test/"))).require(Grants(tools=("browser",)), inside.tools())
