"""A preview's origin and the Try it tab, in this process. The files are the tests' own; the sandboxes are real."""

import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx2
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import RequestFactory

from agents_runtime.core.errors import BadInput
from agents_runtime.workspace.shape import Shape
from marketplace import database
from marketplace.config import previews as preview_settings
from marketplace.config.asgi import application
from marketplace.previews import examples, proxy, servers, trials
from marketplace.previews.examples import Example
from marketplace.previews.origins import preview_url
from marketplace.runs import leases
from tests.support.runs import launch, write_file
from tests.support.waiting import until

ECHO = b"""
import json, os, signal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

class Handler(BaseHTTPRequestHandler):
    requests = 0

    def do_GET(self):
        Handler.requests += 1
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path == "/hang":
            signal.pause()
        if url.path == "/nonsense":
            return self.wfile.write(b"not http\\r\\n\\r\\n")
        self.send_response(200)
        for name, value in parse_qsl(url.query):
            self.send_header(name, value)
        self.end_headers()
        seen = {"line": self.requestline, "headers": dict(self.headers), "body": body.hex(), "nth": self.requests}
        self.wfile.write(json.dumps(seen).encode())

    do_PUT = do_GET

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
REPORTS = b"import sys; print(sys.argv[1:], repr(sys.stdin.read())); sys.exit('<b>bad</b>')"


class Preview:
    """A live run with these files."""

    def __init__(self, owner, files):
        self.run = launch(owner, cap_micros=20_000)
        self.tab = f"/runs/{self.run.pk}/try"
        self._lease, _ = leases.claim(self.run.pk)
        self.write(files)

    @property
    def url(self):
        return preview_url(self.run, RequestFactory().get("/", headers={"host": "127.0.0.1:8000"}))

    @property
    def lease(self):
        return servers.latest(self.run.pk).lease

    def write(self, files):
        for path, content in files.items():
            write_file(self._lease, path, content)

    def get(self, path="", method="GET", **more):
        return visit(self.url + path, method, **more)


@async_to_sync
async def visit(url, method="GET", **more):
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(application), trust_env=False) as client:
        return await client.request(method, url, **more)


@pytest.fixture
def preview(buyer, monkeypatch):
    # Only the test's own connection can see its rows.
    monkeypatch.setattr(database, "call", lambda function, *arguments: sync_to_async(function)(*arguments))
    buyer.browser.defaults["HTTP_HOST"] = "127.0.0.1:8000"
    made = []

    def make(files, owner=buyer):
        made.append(Preview(owner, files))
        return made[-1]

    yield make
    for each in made:
        if server := servers.latest(each.run.pk):
            servers.reset(each.run.pk)
            until(lambda server=server: server.lease.is_gone)


def is_confined(response):
    [policy] = response.headers.get_list("content-security-policy")
    return policy.startswith("default-src 'self'") and response.headers["x-content-type-options"] == "nosniff"


def test_files_are_served_as_a_static_site_would_serve_them(preview):
    types = {
        "index.html": "text/html; charset=utf-8",
        "lib/app.mjs": "text/javascript; charset=utf-8",
        "a b/é.CSS": "text/css; charset=utf-8",
        "icon.svg": "image/svg+xml",
        "engine.wasm": "application/wasm",
        "help/index.html": "text/html; charset=utf-8",
        "LICENCE": "application/octet-stream",
    }
    site = preview({path: path.encode() for path in types})
    for path, kind in types.items():
        response = site.get(f"{path}?v=2")
        assert (response.content.decode(), response.headers["content-type"]) == (path, kind)
        assert is_confined(response)
    assert (site.get().text, site.get("help/").text) == ("index.html", "help/index.html")
    assert site.get("help?a=1").headers["location"] == f"{site.url}help/?a=1"
    site.write({"index.html": b"the latest"})
    assert site.get().text == "the latest"


def test_only_a_framed_page_gets_the_storage_script_and_keeps_its_doctype_first(preview):
    site = preview({"index.html": b"<!-- a -->\n<!DOCTYPE html>hi", "bare.html": b"\xef\xbb\xbfhi", "a.txt": b"hi"})
    framed, script = {"Sec-Fetch-Dest": "iframe"}, b'<script src="/.agentstore/storage.js"></script>'
    assert site.get(headers=framed).content == b"<!-- a -->\n<!DOCTYPE html>" + script + b"hi"
    assert site.get("bare.html", headers=framed).content == b"\xef\xbb\xbf" + script + b"hi"
    assert site.get("a.txt", headers=framed).content == b"hi"
    assert script not in site.get().content


def test_nothing_but_the_delivery_is_on_its_origin(preview, buyer):
    site = preview({"index.html": b"hi", "worker.js": b""})
    token = {"Authorization": f"Bearer {buyer.token}"}
    for path in ("api/v1/wallet", "healthz", "static/site.js", "%2e%2e/secret-key", "%00", "%ff", "<b>"):
        response = site.get(path, headers=token)
        assert (response.status_code, is_confined(response)) == (404, True)
        assert "The delivery has no file named" in response.text
        assert "<b>" not in response.text
    assert site.get(method="POST").status_code == 405
    assert site.get("worker.js", headers={"Service-Worker": "script"}).status_code == 403


def test_only_the_exact_token_opens_a_preview(preview):
    first, second = (urlsplit(preview({"index.html": b"hi"}).url).hostname.split(".")[0] for _ in range(2))
    assert visit(f"http://{first}.localhost:8000/").text == "hi"
    for token in (first[:26] + second[26:], first[:32], "a", "0", f"www.{first}"):
        response = visit(f"http://{token}.localhost:8000/")
        assert (response.status_code, "No such preview" in response.text) == (404, True)


def test_in_production_previews_need_a_domain_of_their_own(preview, buyer, settings):
    site = preview({"index.html": b"hi"})
    settings.LOCAL_MODE = False
    page = buyer.browser.get(site.tab).text
    assert "AGENTSTORE_PREVIEW_URL" in page
    assert "<iframe" not in page
    settings.PREVIEW_URL = "https://*.previews.test"
    assert site.url.endswith(".previews.test/")
    assert f"frame-src {site.url};" in buyer.browser.get(site.tab)["Content-Security-Policy"]
    assert site.get().text == "hi"


@pytest.mark.parametrize(
    ("store", "previews", "complaint"),
    [
        ("https://store.example.com", "https://*.example.net/", None),
        ("https://store.co.uk", "https://*.previews.co.uk", None),
        ("https://store.example.com", "https://*.previews.example.com", "both under example.com"),
        ("https://example.co.uk", "https://*.example.co.uk", "both under example.co.uk"),
        ("", "example.net", "Give a wildcard address"),
        ("", "https://*.example.net/previews", "Give a wildcard address"),
    ],
)
def test_the_previews_domain_is_checked(monkeypatch, store, previews, complaint):
    monkeypatch.setenv("AGENTSTORE_URL", store)
    monkeypatch.setenv("AGENTSTORE_PREVIEW_URL", previews)
    if complaint:
        with pytest.raises(BadInput, match=complaint):
            preview_settings.wildcard_url()
    else:
        assert preview_settings.wildcard_url() == previews.removesuffix("/")


def test_the_tab_is_its_owners_alone(preview, person):
    server, stranger = preview({"server.py": ECHO}), person().browser
    answers = [stranger.get(server.tab), stranger.post(server.tab), stranger.get(f"{server.tab}/server")]
    assert [each.status_code for each in (*answers, stranger.post(f"{server.tab}/restart"))] == [404] * 4


def test_a_delivery_of_no_known_shape_says_what_the_tab_looks_for(preview, buyer):
    notes = preview({"notes.md": b"# Notes"})
    page = buyer.browser.get(notes.tab).text
    assert all(words in page for words in ("Nothing to try yet", "main.py", "Read the files"))
    assert "Nothing to show" in notes.get("notes.md").text


def test_a_request_reaches_the_server_whole(preview):
    server, body = preview({"server.py": ECHO}), bytes(range(256)) * 4000

    async def in_chunks():
        yield body[:5]
        yield body[5:]

    sent = {"Cookie": "a=1", "X-Forwarded-For": "the visitor"}
    seen = server.get("a%2Fb/%C3%A9?q=%20", "PUT", content=in_chunks(), headers=sent).json()
    assert (seen["line"], bytes.fromhex(seen["body"])) == ("PUT /a%2Fb/%C3%A9?q=%20 HTTP/1.1", body)
    assert (seen["headers"]["cookie"], seen["headers"]["host"]) == ("a=1", urlsplit(server.url).netloc)
    assert "x-forwarded-for" not in seen["headers"]


def test_a_servers_headers_cannot_reach_beyond_its_origin(preview):
    server = preview({"server.py": ECHO})
    dropped = {"Clear-Site-Data": '"*"', "Refresh": "0", "X-Accel-Redirect": "/x", "Access-Control-Allow-Origin": "*"}
    cookie = "id=7; domain = localhost; SameSite=Strict; Path=/; HttpOnly"
    response = server.get(params={**dropped, "Set-Cookie": cookie, "Content-Security-Policy": "default-src *"})
    assert is_confined(response)
    assert not any(name in response.headers for name in dropped)
    assert response.headers["set-cookie"] == "id=7; Path=/; HttpOnly; SameSite=None; Secure; Partitioned"
    for location, path in {
        "next?a=1#b": "list/next?a=1#b",
        "http://127.0.0.1:8000/home": "home",
        "http://localhost:8000": "",
        "/\\elsewhere.invalid": "\\elsewhere.invalid",
    }.items():
        assert server.get("list/", params={"Location": location}).headers["location"] == server.url + path
    for location in ("//elsewhere.invalid/", "javascript:alert(1)", "http://["):
        assert "A preview has no network" in server.get(params={"Location": location}).text


def test_a_request_that_passes_a_limit_says_which_and_the_server_goes_on(preview, monkeypatch):
    server = preview({"server.py": ECHO})
    assert "It may hold 2 MiB" in server.get(method="PUT", content=b"x" * (proxy.MAX_REQUEST_BYTES + 1)).text
    assert "It may hold 16 MiB" in server.get(params={"Content-Length": proxy.MAX_ANSWER_BYTES + 1}).text
    assert "no proper answer" in server.get("nonsense").text
    with monkeypatch.context() as patch:
        patch.setattr(proxy, "TIMEOUT_S", 0.1)
        assert server.get("hang").status_code == 504
    assert server.get().json()["nth"] == 4


def test_an_idle_server_ends_and_the_next_request_starts_a_fresh_one(preview, buyer, settings):
    settings.PREVIEW_IDLE_S = 0.2
    server = preview({"server.py": ECHO})
    assert "Not started" in buyer.browser.get(server.tab).text
    assert server.get().json()["nth"] == 1
    until(lambda: server.lease.is_gone)
    assert "It was not being used." in buyer.browser.get(f"{server.tab}/server").text
    assert server.get().json()["nth"] == 1


def test_a_failed_server_stays_down_until_it_is_restarted_or_its_files_change(preview, buyer):
    server = preview({"server.py": b"raise SystemExit('<b>no table</b>')"})
    assert "It exited with status 1." in server.get().text
    failed = server.lease
    assert (server.get().status_code, server.lease) == (502, failed)
    assert "&lt;b&gt;no table" in buyer.browser.get(server.tab).text
    buyer.browser.post(f"{server.tab}/restart")
    assert server.get().status_code == 502
    assert server.lease is not failed
    server.write({"server.py": ECHO})
    assert server.get().status_code == 200
    server.write({"more.py": b"pass"})
    assert "The files have changed" in buyer.browser.get(server.tab).text


def test_servers_are_limited_for_a_user_and_for_the_process(preview, person, monkeypatch):
    monkeypatch.setattr(servers, "PER_USER", 2)
    monkeypatch.setattr(servers, "PER_PROCESS", 3)
    first, second, third = (preview({"server.py": ECHO}) for _ in range(3))
    assert [each.get().json()["nth"] for each in (first, second, first, third, first)] == [1, 1, 2, 1, 3]
    until(lambda: second.lease.is_gone)
    assert "It made way for another" in second.lease.ending.reason
    assert [preview({"server.py": ECHO}, person()).get().status_code for _ in range(2)] == [200, 503]


def test_what_is_typed_reaches_the_program_as_data(preview, buyer):
    program = preview({"main.py": REPORTS})
    typed = {"arguments": "python main.py 'a b' $(id) ; * é", "stdin": " 1\r\n2"}
    response = buyer.browser.post(program.tab, typed)
    assert response.context["stdout"] == "['a b', '$(id)', ';', '*', 'é'] ' 1\\n2\\n'\n"
    assert all(shown in response.text for shown in ("Exit status 1", "&lt;b&gt;bad", "$(id) ; * é"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [("kept 'open", "A quote is not closed"), ("kept\0", "Null characters"), ("kept" * 501, "at most 2000")],
)
def test_bad_arguments_are_named_and_kept(preview, buyer, arguments, complaint):
    response = buyer.browser.post(preview({"main.py": REPORTS}).tab, {"arguments": arguments})
    assert (response.status_code, complaint in response.text, 'value="kept' in response.text) == (400, True, True)


def test_a_try_that_prints_without_end_is_cut(preview, buyer):
    response = buyer.browser.post(preview({"main.js": b"for (;;) require('fs').writeSync(1, 'x'.repeat(999))"}).tab)
    assert response.context["stdout"] == "x" * trials.LIMITS.output_bytes
    assert "Ended at the limit on output" in response.text


def test_a_package_that_is_not_allowed_is_named_as_the_cause(preview, buyer):
    files = {"requirements.txt": b"left-pad\n"}
    assert "left-pad" in buyer.browser.post(preview({**files, "main.py": b"import left_pad"}).tab).text
    assert "left-pad" in preview({**files, "server.py": b"import left_pad"}).get().text


def test_tries_are_limited_for_a_user_and_for_the_process(preview, buyer):
    program = preview({"main.py": REPORTS})
    for owners, complaint in ([buyer.pk] * 2, "You are already running 2"), (range(-8, 0), "already running 8"):
        with ExitStack() as under_way:
            for owner in owners:
                under_way.enter_context(trials._turn(owner))
            response = buyer.browser.post(program.tab)
        assert (response.status_code, complaint in response.text) == (429, True)
    assert buyer.browser.post(program.tab).status_code == 200


def listing(*each):
    return json.dumps({"examples": each}).encode()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (listing({"command": 'python main.py 4 "a b"', "stdin": "y\n", "more": 1}), Example("4 'a b'", "y\n")),
        (b"\xef\xbb\xbf" + listing({"command": "python3 ./main.py é"}), Example("'é'")),
        (listing(7, {"command": 7}, {"command": "python main.py '"}, {"command": "python main.py"}), Example("")),
        (listing({"command": "python main.py", "stdin": "\ud800\0"}), Example("", "\ufffd\ufffd")),
        (b'{"commands": ["python main.py --bill 100"]}', Example("--bill 100")),
        (listing({"command": "rm main.py"}, {"command": "python main.py < in.txt"}), Example("--help")),
        (listing({"command": "python main.py \ud800"}), Example("--help")),
        (b"[" * 100_000, Example("--help")),
        (b'{"examples": "none"}', Example("--help")),
        (b"\xff", Example("--help")),
    ],
    ids=range(10),
)
def test_examples_are_offered_only_where_they_fit(content, expected):
    files = {"main.py": b"import argparse", "examples.json": content}
    assert examples.offered(files, Shape("command", "main.py")) == [expected]
