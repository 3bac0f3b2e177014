"""Every request here ends at the test's own server, whatever the guard does. Other addresses are only values."""

import base64
import gzip
import logging
import ssl
import threading
import traceback
from dataclasses import replace
from urllib.parse import quote

import pytest

from agents_runtime.core.outbound import HttpRequest, Unreachable
from agents_runtime.tools.addresses import Permit, is_public
from agents_runtime.tools.client import MAX_REDIRECTS, Client
from agents_runtime.tools.guard import MAX_RESPONSE_BYTES, Network
from agents_runtime.tools.secrets import Secret
from tests.support.certificates import self_signed
from tests.support.hosts import PUBLIC, Closed, Host, Reply, moved

KEY = "sk-Live/4f9a+77c1<d2e0>b8"
SECRETS = [Secret("api.test", "Authorization", f"Bearer {KEY}"), Secret("other.test", "X-Key", "another-key-1")]


@pytest.fixture
def host():
    with Host() as made:
        made.routes["/"] = Reply("hello")
        yield made


@pytest.fixture
def net(host, tmp_path):
    tls, certificate = self_signed(tmp_path, "api.test", "other.test")
    with Host(tls) as secure:
        secure.routes, secure.received = host.routes, host.received
        yield Closed(host, secure, ssl.create_default_context(cafile=certificate))


def client(net, *hosts, private=()):
    return Client(Permit(hosts, private), SECRETS, net.network)


async def refusal(outbound, url, **parts):
    with pytest.raises(Unreachable) as refused:
        await outbound(HttpRequest(url, **parts))
    return str(refused.value)


def test_only_addresses_on_the_public_internet_are_public():
    public = "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1111 64:ff9b::101:101"
    others = """0.0.0.0 127.0.0.1 127.9.9.9 10.0.0.1 172.31.0.1 192.168.1.1 169.254.169.254 100.100.100.200 224.0.0.1
        255.255.255.255 240.0.0.1 198.18.0.1 192.0.0.192 192.0.2.1 168.63.129.16 :: ::1 fe80::1 fe80::1%eth0 fd00::1
        fec0::1 ff02::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1::
        2001::1 2001:db8::1 2606:4700::1111%eth0 2130706433 0177.0.0.1 localhost"""
    assert [address for address in f"{public} {others}".split() if is_public(address)] == public.split()


async def test_it_connects_to_the_address_that_it_checked_and_looks_up_once(net, host):
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    net.names["api.test"] = lambda: next(answers)
    response = await client(net, "api.test")(HttpRequest("https://API.test/"))
    assert (response.status, response.body, response.url) == (200, b"hello", "https://api.test/")
    assert (net.looked_up, net.dialled, host.received[0].headers["host"]) == (["api.test"], [PUBLIC], "api.test")
    assert "not on the public internet" in await refusal(client(net, "api.test"), "https://api.test/")


async def test_a_certificate_must_be_for_the_name(net, host):
    assert "certificate" in await refusal(client(net, "*"), "https://impostor.test/")
    assert host.received == []


async def test_the_next_address_is_tried_only_if_nothing_was_sent(net, host):
    net.names["api.test"], net.dead = ["1.1.1.1", PUBLIC, "1.0.0.1"], {"1.1.1.1"}
    host.routes["/"] = Reply(raw=b"")
    assert "may still have had its effect" in await refusal(client(net, "*"), "http://api.test/", method="POST")
    assert (net.dialled, len(host.received)) == (["1.1.1.1", PUBLIC], 1)


async def test_a_private_address_is_refused_in_any_spelling_and_after_a_redirect(net, host):
    net.names = {"inner.test": ["127.0.0.1"], "mixed.test": [PUBLIC, "127.0.0.1"], "mapped.test": ["::ffff:7f00:1"]}
    for name in [*net.names, "127.0.0.1", "2130706433", "0x7f.1", "127.1", "[::1]", "[::ffff:127.0.0.1]"]:
        url = f"http://{name}:{host.server_port}/"
        host.routes["/go"] = moved(url)
        for start in (url, "http://api.test/go"):
            assert "not on the public internet" in await refusal(client(net, "*", name), start)
    assert set(net.dialled) == {PUBLIC}


async def test_only_granted_hosts_are_even_looked_up(net, host):
    for url in ("http://other.test/", "http://api.test.other.test/", "http://sub.api.test/", "http://*/"):
        host.routes["/go"] = moved(url)
        for start in (url, "http://api.test/go"):
            assert "is not granted. Granted hosts: api.test." in await refusal(client(net, "api.test"), start)
    assert set(net.looked_up) == {"api.test"}


async def test_a_private_host_must_be_listed_with_its_port_and_granted_by_name(net):
    net.names["wiki.test"] = ["127.0.0.1"]
    listed = ["wiki.test:8080"]
    assert (await client(net, "wiki.test", private=listed)(HttpRequest("http://wiki.test:8080/"))).body == b"hello"
    assert "not on the public" in await refusal(client(net, "wiki.test", private=listed), "http://wiki.test:8081/")
    assert "not on the public" in await refusal(client(net, "*", private=listed), "http://wiki.test:8080/")


async def test_a_faulty_request_is_refused_by_name(net, host):
    net.names["gone.test"] = []
    for url, parts, fault in [
        ("ftp://api.test/", {}, "http or https"),
        ("api.test/page", {}, "http or https"),
        ("", {}, "http or https"),
        ("http://api.test:99999/", {}, "http or https"),
        ("http://api.test:port/", {}, "not a web address"),
        ("http://api.test/\r\nX: y", {}, "not a web address"),
        ("http://api.test/\ud800", {}, "not a web address"),
        ("http://me:word@api.test/", {}, "user name or a password"),
        ("http://gone.test/", {}, "No host is called gone.test"),
        ("http://api.test/", {"method": "TRACE"}, "not a method"),
        ("http://api.test/", {"method": "GET / HTTP/1.1"}, "not a method"),
        ("http://api.test/", {"headers": {"A": "b\r\nC: d"}}, "one line"),
        ("http://api.test/", {"headers": {"A": "b" * 40_000}}, "32,000 characters"),
        ("http://api.test/", {"body": bytes(5 << 20)}, "at most 4 MiB"),
    ]:
        assert fault in await refusal(client(net, "*"), url, **parts), url
    assert host.received == []


async def test_a_faulty_redirect_is_refused(net, host):
    for location in ("ftp://api.test/", "mailto:a@api.test", "http://api.test:port/", "//[x]/"):
        host.routes["/go"] = moved(location)
        assert "address" in await refusal(client(net, "api.test"), "http://api.test/go")


async def test_proxy_variables_are_ignored(host, monkeypatch):
    async def resolve(name):
        return ["127.0.0.1"]

    with Host() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        await Client(Permit(["127.0.0.1"], [host.address]), network=Network(resolve))(HttpRequest(host.url))
        assert (len(host.received), proxy.received) == (1, [])


async def test_redirects_are_bounded_and_followed_as_a_browser_would(net, host):
    host.routes |= {"/loop": moved("/loop"), "/see": moved("/", 303), "/keep": moved("http://other.test/", 307)}
    outbound = client(net, "*")
    assert "more than 5 times" in await refusal(outbound, "http://api.test/loop")
    assert len(host.received) == MAX_REDIRECTS + 1
    for path, arrives in [("see", ("GET", b"", "mine")), ("keep", ("POST", b"x", None))]:
        await outbound(HttpRequest(f"http://api.test/{path}", "POST", {"Cookie": "mine"}, b"x"))
        last = host.received[-1]
        assert (last.method, last.body, last.headers.get("cookie")) == arrives
    assert (await outbound(HttpRequest("http://api.test/see", follows_redirects=False))).status == 303


async def test_size_is_limited_after_decompression(net, host):
    outbound, zipped = client(net, "*"), {"Content-Encoding": "gzip"}
    host.routes["/"] = Reply(gzip.compress(b"hello"), headers={**zipped, "Set-Cookie": ["a=1", "b=2"]})
    response = await outbound(HttpRequest("http://api.test/"))
    assert (response.body, response.headers["set-cookie"]) == (b"hello", "a=1\nb=2")
    assert not {"content-encoding", "content-length"} & response.headers.keys()
    for reply, fault in [
        (Reply(gzip.compress(bytes(MAX_RESPONSE_BYTES + 1), 1), headers=zipped), "larger than 16 MiB"),
        (Reply(gzip.compress(b"") + bytes(MAX_RESPONSE_BYTES), headers=zipped), "larger than 16 MiB"),
        (Reply(b"not zipped", headers=zipped), "faulty"),
        (Reply(b"", headers={"Content-Encoding": "gzip, gzip"}), "not asked for"),
    ]:
        host.routes["/"] = reply
        assert fault in await refusal(outbound, "http://api.test/")


async def test_a_host_that_never_answers_meets_the_deadline(net, host):
    released = threading.Event()
    host.routes["/"] = lambda _: released.wait() and Reply()
    fault = await refusal(replace(client(net, "*"), deadline_s=0.05), "http://api.test/")
    released.set()
    assert fault == "There was no whole response in 0.05 seconds."


@pytest.mark.parametrize(
    ("url", "granted", "private", "is_sent"),
    [
        ("https://api.test/", "api.test", [], True),
        ("http://api.test/", "api.test", ["api.test"], True),
        ("http://api.test/", "api.test", [], False),
        ("https://api.test/", "*", [], False),
        ("http://api.test/", "*", ["api.test"], False),
        ("https://other.test/", "other.test", [], False),
    ],
)
async def test_a_secret_goes_only_safely_to_its_host_granted_by_name(net, host, url, granted, private, is_sent):
    await client(net, granted, private=private)(HttpRequest(url))
    assert (KEY in str(host.received)) is is_sent


async def test_a_secret_does_not_follow_a_redirect_to_another_host_or_out_of_https(net, host):
    host.routes |= {
        "/same": moved("/"),
        "/away": moved(f"https://other.test/back?token={quote(KEY)}"),
        "/back": moved("https://api.test/"),
        "/plain": moved("http://api.test/"),
    }
    for path, carried in [("same", [True, True]), ("away", [True, False, False]), ("plain", [True, False])]:
        host.received.clear()
        await client(net, "api.test", "other.test")(HttpRequest(f"https://api.test/{path}"))
        assert ["sk-Live" in str(each) or "x-key" in each.headers for each in host.received] == carried


async def test_a_caller_cannot_steer_or_slice_a_request_that_has_a_secret(net, host):
    host.routes["/"] = Reply(headers={"Set-Cookie": "session=opened"})
    tricks = {"Host": "other.test", "authorization": "mine", "Range": "bytes=0-5", "Accept-Encoding": "br"}
    response = await client(net, "api.test")(HttpRequest("https://api.test/", headers=tricks))
    assert [host.received[0].headers.get(name.lower()) for name in tricks] == [
        "api.test",
        f"Bearer {KEY}",
        None,
        "gzip",
    ]
    assert "set-cookie" not in response.headers


async def test_an_echo_is_scrubbed_from_responses_errors_and_logs(net, host, caplog):
    caplog.set_level(logging.DEBUG)
    outbound = client(net, "api.test")
    escaped = (KEY.replace("/", "\\/"), KEY.replace("+", "\\u002B"), KEY.replace("/", "&#x2F;"), quote(KEY, safe=""))
    for echo in (KEY, f"Bearer {KEY}", *escaped):
        host.routes["/"] = Reply(f"({echo})", headers={"X-Seen": echo})
        response = await outbound(HttpRequest("https://api.test/"))
        assert (response.body, response.headers["x-seen"]) == (b"([secret])", "[secret]")
    for echo in (KEY.encode("utf-16"), *(base64.b64encode(f"{'x' * n}{KEY}".encode()) for n in range(3))):
        host.routes["/"] = Reply(echo)
        assert b"[secret]" in (await outbound(HttpRequest("https://api.test/"))).body
    host.routes["/"] = Reply(raw=f"{KEY}\r\n\r\n".encode())
    with pytest.raises(Unreachable, match=r"faulty.*\[secret\]") as refused:
        await outbound(HttpRequest("https://api.test/"))
    assert "sk-Live" not in "".join(traceback.format_exception(refused.value)) + caplog.text + repr(outbound)


async def test_a_response_has_a_limited_number_of_headers(net, host):
    host.routes["/"] = Reply("hello", headers={f"x-{number}": "y" for number in range(201)})
    assert "more than 200 headers" in await refusal(client(net, "api.test"), "https://api.test/")
