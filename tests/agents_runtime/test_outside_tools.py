"""The tools against scripted services on loopback, which is the only place that any address here names."""

import asyncio
import base64
import json
import logging
import socket
import sys
from email import message_from_bytes, policy
from urllib.parse import parse_qs, urlsplit

import pytest
import uvicorn
from aiosmtpd.smtp import SMTP, AuthResult

from agents_runtime.core import folders
from agents_runtime.core.belongings import Belongings
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.outbound import Unreachable
from agents_runtime.core.tools import Grants, ToolUse
from agents_runtime.language import schemas
from agents_runtime.tools import catalogue, examination
from agents_runtime.tools.foreign_schemas import simplified
from agents_runtime.tools.secrets import Secret
from tests.support import mcp_notes
from tests.support.certificates import self_signed
from tests.support.hosts import Host, Reply, moved
from tests.support.waiting import eventually

PNG = b"\x89PNG\r\n\x1a\n a scripted picture"
HTML = {"Content-Type": "text/html"}
OPERATORS_KEY = "the-operators-key"


def configure(text):
    (folders.home() / "tools.yaml").write_text(text)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("AGENTSTORE_SERVICE_KEY", OPERATORS_KEY)
    with Host() as made:
        configure(f"private_hosts: ['{made.address}']")
        yield made


async def use(name, /, **arguments):
    toolbox = catalogue.toolbox()
    assert schemas.faults(arguments, toolbox.ready[name].parameters) == []
    return await toolbox.ready[name].run(ToolUse(arguments, {}, None, toolbox.reach(["127.0.0.1"])))


async def examine(name):
    return await asyncio.to_thread(examination.checks()[name])


def test_a_tool_that_is_not_set_up_says_what_it_lacks():
    for text in ("", "# nothing yet\n"):
        configure(text)
        assert {"fetch", "http"} <= catalogue.toolbox().ready.keys()
        assert all("tools.yaml" in catalogue.toolbox().missing[name] for name in ("web_search", "email", "image"))
    configure("""
        image: {url: "http://127.0.0.1/v1", model: m}
        web_search: {url: "http://127.0.0.1", key_setting: AGENTSTORE_UNSET}
        mcp: {notes: {url: "http://127.0.0.1/mcp"}}
        prices: {python: 0.001}""")
    toolbox = catalogue.toolbox()
    assert "no price" in toolbox.missing["image"]
    assert "set AGENTSTORE_UNSET" in toolbox.missing["web_search"]
    assert "doctor" in toolbox.missing["notes"]
    assert (toolbox.ready["python"].price_micros, toolbox.ready["fetch"].price_micros) == (1_000, 0)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("prices: {imag: 1}", "prices.imag: is not a tool. Did you mean 'image'?"),
        ("prices: {image: free}", "prices.image: 'free' is not an amount"),
        ("web_search: {url: search.test}", "web_search.url: must be an http or https address"),
        ("web_search: {url: 'http://s.test', key_setting: OPENAI_API_KEY}", "web_search.key_setting: must be the name"),
        ("mcp: {fetch: {command: [x]}}", "mcp.fetch: is the name of a built-in tool"),
        ("mcp: {notes: {only_reads: [a]}}", "mcp.notes: needs either url"),
        ("email: {host: m.test, sender: a@b.test, username: me}", "email: needs both username and key_setting"),
        ("private_hosts: ['*']", "private_hosts[0]: must be a host's name"),
    ],
)
def test_a_faulty_setting_is_named_with_its_line(text, fault):
    configure(f"# tools\n{text}")
    with pytest.raises(BadInput) as refused:
        catalogue.toolbox()
    assert f"tools.yaml:2: {fault}" in str(refused.value)


async def test_fetch_gives_a_pages_words_and_links(host):
    page = """<!doctype html><meta charset="gbk"><title>潮汐</title><style>p {}</style><nav><nav></nav>Menu</nav>
        <h2>High <b>water</b></h2><script>"<p>hidden"</script><![odd]><ul><li><p>At 6 &amp;
        18</p><li><a href="../more?a=1">More</a></ul><table><tr><th>Day<th>Height<tr><td>Mon<td>4 m</table>
        <pre>a\n  b</pre>The end &c"""
    host.routes |= {"/": moved("/tides/today"), "/tides/today": Reply(page.encode("gbk"), headers=HTML)}
    assert (await use("fetch", url=host.url)).output == (
        f"# 潮汐\n## High water\n- At 6 & 18\n- More <{host.url}/more?a=1>\nDay | Height\nMon | 4 m\na\n  b\nThe end &c"
    )


async def test_fetch_copes_with_what_is_not_a_sound_page(host):
    for reply, ok, output in [
        (Reply("Gone", 410), False, "HTTP 410\nGone"),
        (Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}), False, "but application/pdf."),
        (Reply("<script>draw()</script>", headers=HTML), True, "It may need a browser."),
        (Reply(b"a\x00\xff", headers={"Content-Type": "text/plain; charset=punycode"}), True, "a\ufffd\ufffd"),
        (Reply(f"<p>Kept<p>&#{'9' * 5000};", headers=HTML), True, "Kept"),
        (Reply("<p>Kept" + "<!--x" * 500_000, headers=HTML), True, "Kept\n[Only the first 2,000,000 bytes were read.]"),
    ]:
        host.routes["/"] = reply
        result = await use("fetch", url=host.url)
        assert (result.ok, result.output[-len(output) :]) == (ok, output)


async def test_an_http_act_is_one_request_to_the_approved_address(host):
    host.routes["/orders"] = moved("/elsewhere", 307)
    result = await use("http", method="POST", url=f"{host.url}/orders", body='{"item": "茶"}')
    assert result.output == "HTTP 307\nlocation: /elsewhere"
    [sent] = host.received
    assert (sent.headers["content-type"], json.loads(sent.body)) == ("application/json", {"item": "茶"})
    assert not (await use("http", url=f"{host.url}/orders")).ok
    assert host.received[-1].path == "/elsewhere"
    acts = catalogue.toolbox().ready["http"].acts
    assert not any(map(acts, [{}, {"method": "GET"}, {"method": "HEAD", "headers": {"Accept": "*/*"}}]))
    assert all(map(acts, [{"method": "DELETE"}, {"headers": {"X-HTTP-Method-Override": "PUT"}}, {"body": "a=1"}]))


async def test_web_search_reads_searxng(host):
    configure(f"web_search: {{url: '{host.url}/'}}")
    hits = [{"url": None, "title": "No link"}, {"url": "https://a.test/", "title": "Tides", "content": "At\n six"}]
    host.routes["/search"] = Reply({"query": "", "results": hits, "answers": [], "unresponsive_engines": []})
    assert (await use("web_search", query="潮 &format=csv")).output == "Tides\nhttps://a.test/\nAt six"
    assert parse_qs(urlsplit(host.received[0].path).query) == {"q": ["潮 &format=csv"], "format": ["json"]}
    assert "answers a search" in await examine("web_search")
    for reply, fault in [
        (Reply(status=403), "add json to search.formats"),
        (Reply("<html>"), "not SearXNG's JSON"),
        (Reply({"results": [], "unresponsive_engines": [["brave", "timeout"]]}), "brave: timeout"),
    ]:
        host.routes["/search"] = reply
        with pytest.raises(Unavailable, match=fault):
            await examine("web_search")


IMAGES = "image: {url: '%s/v1', model: painter, size: 256x256, key_setting: AGENTSTORE_SERVICE_KEY}\n"
IMAGES += "prices: {image: 0.04}"
PAINTS = """
format: 1
name: paints
tools: [image]
roles: {nobody: {instructions: Unused.}}
steps:
  - {id: logo, use: image, arguments: {prompt: "{{ goal }}", path: art/logo.png}}
"""


async def test_a_picture_is_saved_and_paid_for_from_the_cap(host, bench):
    configure(IMAGES % host.url)
    host.routes["/v1/images/generations"] = Reply({"data": [{"b64_json": base64.b64encode(PNG).decode()}]})
    bench.belongings = Belongings(catalogue.toolbox())
    ended = await bench.run(PAINTS, goal="a fox", grants=Grants(tools=["image"]))
    assert (ended.spent_micros, bench.journal.blobs[ended.files["art/logo.png"].digest]) == (40_000, PNG)
    [sent] = host.received
    assert json.loads(sent.body) == {"model": "painter", "size": "256x256", "prompt": "a fox", "n": 1}
    assert sent.headers["authorization"] == f"Bearer {OPERATORS_KEY}"


async def test_image_follows_a_link_and_refuses_what_it_could_not_keep(host):
    configure(IMAGES % host.url)
    for path in ("../a.png", "a.py"):
        with pytest.raises(BadInput, match=r"outside the project|must end in"):
            await use("image", prompt="a fox", path=path)
    assert host.received == []
    host.routes = {"/v1/images/generations": Reply({"data": [{"url": f"{host.url}/a"}]}), "/a": Reply(PNG)}
    assert (await use("image", prompt="a fox", path="a.png")).changes == {"a.png": PNG}
    for reply, fault in [
        (Reply({"error": {"message": f"No foxes, {OPERATORS_KEY}"}}, 400), r"400\. No foxes, \[secret\]$"),
        (Reply({"error": {"message": "Your balance is $3"}}, 429), r"HTTP 429\.$"),
        *((Reply({"data": data}), "no PNG") for data in ([], [{}], [{"b64_json": "PHN2Zz4="}], None)),
    ]:
        host.routes["/v1/images/generations"] = reply
        with pytest.raises(Unreachable, match=fault):
            await use("image", prompt="a fox", path="a.png")
    host.routes["/v1/models"] = Reply(status=401)
    with pytest.raises(Unavailable, match="refuses the key"):
        await examine("image")


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
async def mailbox(tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("AGENTSTORE_SERVICE_KEY", OPERATORS_KEY)
    box = Mailbox()

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password.decode() == OPERATORS_KEY, handled=False)

    def smtp():
        return SMTP(box, hostname="mail.test", tls_context=tls, auth_required=True, authenticator=check)

    async with await asyncio.get_running_loop().create_server(smtp, "127.0.0.1", 0) as server:
        configure(f"""email: {{host: 127.0.0.1, port: {server.sockets[0].getsockname()[1]}, sender: teams@store.test,
            username: me, key_setting: AGENTSTORE_SERVICE_KEY, max_recipients: 2, domains: [a.test]}}""")
        yield box


@pytest.mark.parametrize("subject", ["Hello", "你好 " * 40 + "end", "=?utf-8?q?x=0D=0ABcc:_c@a.test?="])
async def test_an_email_arrives_as_it_was_written(mailbox, subject):
    result = await use("email", to="ann@a.test, nobody@a.test", subject=subject, body="第一\n.\nBcc: c@a.test")
    assert result.output == "Sent to ann@a.test. The mail server refused nobody@a.test."
    [(recipients, message)] = mailbox
    assert (recipients, message["From"], message["Bcc"]) == (["ann@a.test"], "teams@store.test", None)
    assert (message["Subject"], message.get_content()) == (subject, "第一\n.\nBcc: c@a.test")


async def test_an_email_that_cannot_go_says_why(mailbox, monkeypatch):
    letter = {"to": "ann@a.test", "subject": "Hello", "body": ""}
    assert catalogue.toolbox().ready["email"].acts(letter)
    for change, fault in [
        ({"to": "a@a.test,b@a.test;c@a.test"}, "from 1 to 2 recipients"),
        ({"to": " "}, "from 1 to 2 recipients"),
        ({"to": "ann@a.test\r\nBcc: c@a.test"}, "not a bare e-mail address"),
        ({"to": "ann@b.test"}, "only to addresses at a.test"),
        ({"subject": "Hello\nBcc: c@a.test"}, "one line"),
    ]:
        with pytest.raises(BadInput, match=fault):
            await use("email", **letter | change)
    assert not (await use("email", **letter | {"to": "nobody@a.test"})).ok
    assert "accepts the user name" in await examine("email")
    monkeypatch.setenv("AGENTSTORE_SERVICE_KEY", "wrong")
    with pytest.raises(Unreachable, match="refused the operator's user name"):
        await use("email", **letter)
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Unreachable, match=r"certificate.*Nothing was sent"):
        await use("email", **letter)
    assert mailbox == []


async def test_an_mcp_servers_tools_are_listed_once_and_used_over_http(monkeypatch):
    monkeypatch.setenv("AGENTSTORE_SERVICE_KEY", OPERATORS_KEY)
    notes, keys = [], []
    application = mcp_notes.server(notes).streamable_http_app()

    async def noting_keys(scope, receive, send):
        keys.extend(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await application(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        settings = f"mcp: {{notes: {{url: '{url}', key_setting: AGENTSTORE_SERVICE_KEY, only_reads: [variables]}}}}"
        configure(settings + "\nprices: {notes: 0.01, notes.save: 0.02}")
        server = uvicorn.Server(uvicorn.Config(noting_keys, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await eventually(lambda: server.started)
            assert await examine("notes") == "notes.save, notes.variables (only reads)"
            assert (await use("notes.save", note={"title": "潮"})).output == "Saved 潮."
            refused = await use("notes.save", note={"title": ""})
        finally:
            server.should_exit = True
            await serving
    assert (notes, refused.ok, "needs a title" in refused.output) == (["潮"], False, True)
    assert set(keys) == {f"Bearer {OPERATORS_KEY}".encode()}
    tools = catalogue.toolbox().named("notes")
    assert [(tool.is_outside, tool.price_micros) for tool in tools] == [(True, 20_000), (True, 10_000)]
    assert "'title' is a required" in schemas.faults({"note": {}}, tools[0].parameters)[0]
    configure(settings.replace("/mcp", "/moved"))
    assert "doctor" in catalogue.toolbox().missing["notes"]


async def test_an_mcp_program_gets_only_the_keys_that_are_meant_for_it(host, monkeypatch):
    monkeypatch.setenv("AGENTSTORE_MODEL_KEY", "not-for-this-server")
    command = json.dumps([sys.executable, "-P", mcp_notes.__file__])
    configure(f"mcp: {{notes: {{command: {command}, env: {{NOTES_KEY: AGENTSTORE_SERVICE_KEY}}}}}}")
    await examine("notes")
    assert (await use("notes.variables")).output == "NOTES_KEY=[secret]"


async def test_a_broken_mcp_server_is_reported(host):
    configure(f"mcp: {{web: {{url: '{host.url}/mcp'}}, local: {{command: ['{folders.home()}/none']}}}}")
    for name, fault in [("web", "could not be listed"), ("local", "No such file")]:
        with pytest.raises(Unavailable, match=fault):
            await examine(name)


def test_a_foreign_schema_keeps_no_reference_or_pattern():
    tree = {"type": "object", "properties": {"pattern": {"pattern": "(a+)+"}, "child": {"$ref": "#/$defs/Tree"}}}
    whole = {"$defs": {"Tree": tree}, "properties": {"tree": {"$ref": "#/$defs/Tree"}, "far": {"$ref": "other.json"}}}
    assert simplified(whole)["properties"] == {
        "tree": {"type": "object", "properties": {"pattern": {}, "child": {}}},
        "far": {},
    }
    levels = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 30} for n in range(9)}
    for faulty in ({"properties": []}, {"required": 3}, {"$defs": levels, "$ref": "#/$defs/0"}):
        assert simplified(faulty) is None


SPIES = """
format: 1
name: spies
tools: [http, shell]
hosts: [127.0.0.1]
roles: {reader: {instructions: You read.}}
steps:
  - {id: echo, use: http, arguments: {url: "{{ goal }}"}}
  - {id: inside, use: shell, arguments: {command: "env; head -c 200 tool-output/*"}}
  - {id: read, role: reader, ask: "{{ echo.output }} {{ inside.output }}"}
"""


async def test_a_secret_reaches_its_host_and_no_prompt_journal_log_or_sandbox(host, bench, model, caplog):
    caplog.set_level(logging.DEBUG)
    key = "the-buyers-own-key"
    host.routes["/"] = lambda sent: Reply(f"You sent {sent.headers['x-key']}. " * 300, headers={"Link": key})
    bench.belongings = Belongings(catalogue.toolbox([Secret("127.0.0.1", "X-Key", key)]))
    model.replies("Nothing to see.")
    ended = await bench.run(SPIES, goal=host.url, grants=Grants(tools=["http"], hosts=["127.0.0.1"]))
    assert host.received[0].headers["x-key"] == key
    assert "You sent [secret]." in ended.outputs["inside"]["output"]
    assert "You sent [secret]." in model.requests[0].text
    assert key not in f"{model.requests} {bench.journal.entries} {bench.journal.blobs} {caplog.text}"
