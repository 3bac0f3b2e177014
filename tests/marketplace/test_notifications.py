import base64
import hmac
import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core import mail
from django.core.management import call_command
from django.utils import timezone
from standardwebhooks import Webhook

from agents_runtime.core import folders
from agents_runtime.core.events import Asked
from agents_runtime.tools import keyring
from marketplace.moderation import letters
from marketplace.notifications import endpoints, sending, telling
from marketplace.notifications.models import Delivery, Endpoint
from marketplace.runs import leases, services
from tests.support import deals, runs
from tests.support.calling import Caller
from tests.support.hosts import Host, Reply, moved

GOAL = "A private goal"


@pytest.fixture
def host():
    with Host() as server:
        (folders.home() / "tools.yaml").write_text(f"private_hosts: ['{server.address}']")
        server.routes["/hook"] = Reply()
        yield server


@pytest.fixture
def call(buyer):
    return Caller(buyer)


@pytest.fixture
def hook(call, host):
    return call("POST", "webhooks", {"url": f"{host.url}/hook"})


def tell(*, hurry=False):
    telling.pass_on_news()
    if hurry:
        Delivery.objects.filter(state="pending").update(due_at=timezone.now() - timedelta(days=1))
    for endpoint in Endpoint.objects.all():
        sending.send_to(endpoint.pk)
    letters.send_due()


def test_a_question_and_an_ending_arrive_once_signed_and_without_the_work(buyer, person, call, hook, host):
    deals.ended(runs.launch(person()))
    lease, run = leases.claim(runs.launch(buyer, goal=GOAL).pk)
    runs.write(lease, Asked(step="q", role="Writer", text=GOAL))
    tell()
    leases.release(lease)
    deals.ended(run, spent_micros=7_000)
    tell()
    tell()
    asked, ended = (Webhook(hook["secret"]).verify(each.body, each.headers) for each in host.received)
    assert (asked["type"], asked["data"]["question"]) == ("run.needs_you", str(run.questions.get().pk))
    assert (ended["type"], ended["data"]["run"]["id"], ended["data"]["run"]["paid_micros"]) == (
        "run.ended",
        str(run.pk),
        7_000,
    )
    sent = host.received[0]
    signed = f"{sent.headers['webhook-id']}.{sent.headers['webhook-timestamp']}.".encode() + sent.body
    by_hand = hmac.digest(base64.b64decode(hook["secret"].removeprefix("whsec_")), signed, "sha256")
    assert sent.headers["webhook-signature"] == f"v1,{base64.b64encode(by_hand).decode()}"
    assert GOAL not in json.dumps([asked, ended]) + "".join(each.body for each in mail.outbox)
    assert hook["secret"] not in json.dumps(call("GET", "webhooks")) + Endpoint.objects.get().sealed_secret


def test_a_failure_is_tried_again_later_under_the_same_id_and_logged(call, hook, host):
    host.routes |= {"/hook": moved("/elsewhere", 307), "/elsewhere": Reply()}
    call("POST", f"webhooks/{hook['id']}/ping")
    tell()
    tell()
    assert [each.path for each in host.received] == ["/hook"]
    host.routes["/hook"] = Reply(raw=b"not HTTP")
    tell(hurry=True)
    host.routes["/hook"] = Reply(status=204)
    tell(hurry=True)
    [logged] = call.all(f"webhooks/{hook['id']}/deliveries")
    assert (logged["state"], [each["status"] for each in logged["attempts"]]) == ("delivered", [307, None, 204])
    call("POST", f"webhooks/{hook['id']}/deliveries/{logged['id']}/retry")
    tell()
    assert [each.headers["webhook-id"] for each in host.received] == [logged["message_id"]] * 4


@pytest.mark.parametrize(("status", "attempts"), [(410, 1), (500, 10)])
def test_a_dead_endpoint_is_turned_off_with_a_notice_until_it_is_tested(buyer, call, hook, host, status, attempts):
    host.routes["/hook"] = Reply(status=status)
    call("PUT", "me/mail", {"on_end": "never"})
    for _ in range(2):
        deals.ended(runs.launch(buyer))
        for _ in range(11):
            tell(hurry=True)
    assert (len(host.received), Delivery.objects.get().state) == (attempts, "failed")
    assert [each.subject for each in mail.outbox] == ["A webhook is turned off"]
    call("POST", f"webhooks/{hook['id']}/ping")
    assert call.all("webhooks")[0]["disabled_for"] == ""


def test_a_private_address_is_refused_when_it_is_added_and_at_each_delivery(call, hook, host):
    (folders.home() / "tools.yaml").unlink()
    call("POST", f"webhooks/{hook['id']}/ping")
    tell()
    assert (host.received, "not on the public internet" in Delivery.objects.get().attempts[0]["error"]) == ([], True)
    odd = (
        f"https://{host.address}/",
        f"https://localhost:{host.server_port}",
        "http://a.example",
        "https://u:p@a.example",
    )
    for url in (*odd, "ftp://a.example", "https://", "https://a.example:0", "https://a b", "https://[", "https://é..x"):
        assert call.refused("POST", "webhooks", {"url": url}) == (400, "invalid", "url"), url


def test_a_webhooks_secret_survives_a_new_vault_key(call, hook, host):
    call_command("rotate_vault_key", stdout=StringIO())
    keyring.path().write_text(keyring.keys()[0])
    call("POST", f"webhooks/{hook['id']}/ping")
    tell()
    assert Webhook(hook["secret"]).verify(host.received[0].body, host.received[0].headers)["type"] == "ping"


def test_a_backlog_has_a_limit(buyer, hook, monkeypatch):
    monkeypatch.setattr(endpoints, "MAX_PENDING", 1)
    for _ in range(2):
        deals.ended(runs.launch(buyer))
    telling.pass_on_news()
    assert sorted(Delivery.objects.values_list("state", flat=True)) == ["failed", "pending"]


@pytest.mark.parametrize(
    ("choice", "subjects"),
    [(None, ["has succeeded", "has reached its cap"]), ("failures", ["has reached its cap"]), ("never", [])],
)
def test_mail_tells_of_the_endings_that_were_chosen_but_not_of_ones_own_stop(buyer, call, choice, subjects):
    if choice:
        call("PUT", "me/mail", {"on_end": choice})
    for how in ("verified", "cap_reached"):
        deals.ended(runs.launch(buyer), how)
    services.stop(run=runs.launch(buyer))
    tell()
    assert [each.subject.removeprefix("Your run ") for each in mail.outbox] == subjects


def test_mail_goes_only_to_a_confirmed_address_and_only_so_often(person, monkeypatch):
    monkeypatch.setattr(telling, "MAX_MAILS_A_DAY", 2)
    known, unknown = person(), person()
    unknown.emailaddress_set.update(verified=False)
    for user in (known, unknown) * 3:
        deals.ended(runs.launch(user))
    tell()
    assert [each.to for each in mail.outbox] == [[known.email]] * 2
