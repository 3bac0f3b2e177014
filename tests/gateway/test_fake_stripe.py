"""The fake is only worth having while it is like Stripe."""

import json
import os
import re
import sys
import threading
import types
import typing
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

import httpx2
import pytest

from marketplace import gateway
from marketplace.fake_stripe import api, webhooks
from marketplace.gateway import connection
from marketplace.stack import fake_stripe

SAMPLES = Path(
    os.environ.get("SHARED_DATA", Path(__file__).resolve().parents[3] / "shared/data"), "stripe/fixtures3.json"
)
USD = 1_000_000
URLS = {"success_url": "http://store.test/done?id={CHECKOUT_SESSION_ID}", "cancel_url": "http://store.test/back"}
PARAMS = {
    "POST /v1/checkout/sessions": "checkout.SessionCreateParams",
    "GET /v1/checkout/sessions": "checkout.SessionListParams",
    "GET /v1/checkout/sessions/ID": "checkout.SessionRetrieveParams",
    "POST /v1/checkout/sessions/ID/expire": "checkout.SessionExpireParams",
    "GET /v1/payment_intents/ID": "PaymentIntentRetrieveParams",
    "POST /v1/refunds": "RefundCreateParams",
    "GET /v1/refunds": "RefundListParams",
    "GET /v1/refunds/ID": "RefundRetrieveParams",
    "GET /v1/disputes": "DisputeListParams",
    "GET /v1/disputes/ID": "DisputeRetrieveParams",
    "GET /v1/events": "EventListParams",
    "POST /v2/core/accounts": "v2.core.AccountCreateParams",
    "GET /v2/core/accounts/ID": "v2.core.AccountRetrieveParams",
    "POST /v2/core/account_links": "v2.core.AccountLinkCreateParams",
    "POST /v1/accounts/ID/login_links": "AccountLoginLinkCreateParams",
    "POST /v1/transfers": "TransferCreateParams",
    "GET /v1/transfers": "TransferListParams",
    "POST /v1/transfers/ID/reversals": "TransferReversalCreateParams",
    "GET /v1/transfers/ID/reversals": "TransferReversalListParams",
    "GET /v1/balance": "BalanceRetrieveParams",
    "GET /v1/balance_transactions": "BalanceTransactionListParams",
    "GET /v1/balance_settings": "BalanceSettingsRetrieveParams",
    "GET /v1/webhook_endpoints": "WebhookEndpointListParams",
}


def checkout(key="c", **more):
    return gateway.create_checkout(key=key, reference=key, amount_micros=10 * USD, **{"title": "Credit"} | URLS | more)


def onboarding(account_id):
    urls = {"refresh_url": "http://store.test/again", "return_url": "http://store.test/return"}
    return gateway.onboarding_link(account_id=account_id, **urls)


@pytest.fixture
def every_call(stripe):
    first = checkout(email="buyer@example.com")
    gateway.expire_checkout(checkout("other", expires_at=first.expires_at).id)
    payment_id, since = stripe.pay(first.id), first.created_at
    gateway.fetch_checkout(first.id)
    gateway.fetch_payment(payment_id)
    gateway.fetch_refund(gateway.create_refund(key="r", reference="r", payment_id=payment_id, amount_micros=USD).id)
    gateway.fetch_dispute(stripe.dispute(payment_id))
    for listing in (gateway.list_checkouts, gateway.list_refunds, gateway.list_disputes):
        listing(since=since, payment_id=payment_id)
    account_id = stripe.onboard(gateway.create_account(key="a", reference="a", email="maker@example.com"))
    for ask in (onboarding, gateway.dashboard_link, gateway.can_be_paid):
        ask(account_id)
    sent = gateway.create_transfer(key="t", reference="t", account_id=account_id, amount_micros=USD)
    gateway.create_reversal(key="v", reference="v", transfer_id=sent.id, amount_micros=USD)
    gateway.list_transfers(reference="t", account_id=account_id, since=since)
    gateway.list_reversals(sent.id)
    gateway.list_events(since=since)
    gateway.list_balance_transactions(since=since)
    for ask in (gateway.balance, gateway.payout_interval, gateway.list_webhooks):
        ask()
    return stripe.requests


@cache
def fields_of(params_type):
    names = {**vars(sys.modules["stripe._request_options"]), **vars(sys.modules["stripe._stripe_object"])}
    names |= {**vars(sys.modules[params_type.__module__]), "StripeContext": str}
    return typing.get_type_hints(params_type, names, names)


def fits(value, wanted):
    """A form carries numbers and booleans as text. An open set of names counts as closed, to catch a misspelling."""
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if hasattr(wanted, "__required_keys__"):
        fields = fields_of(wanted)
        is_whole = isinstance(value, dict) and wanted.__required_keys__ <= value.keys() <= fields.keys()
        return is_whole and all(fits(inner, fields[name]) for name, inner in value.items())
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(fits(inner, arguments[0]) for inner in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(inner, arguments[1]) for inner in value.values())
    if origin in (typing.Union, types.UnionType):
        has_names = any(typing.get_origin(one) is typing.Literal and one.__args__ != ("",) for one in arguments)
        return any(fits(value, one) for one in arguments if not (has_names and one is str))
    if wanted is str:
        return isinstance(value, str)
    return bool(re.fullmatch({int: r"\d+", bool: "true|false"}.get(wanted, "(?!)"), str(value).lower()))


def params_type(route):
    module, _, name = f"stripe.params.{PARAMS[route]}".rpartition(".")
    return getattr(import_module(module), name)


def test_every_request_fits_the_sdks_own_types(every_call):
    assert {api.route(request)[0] for request in every_call} == api.ROUTES.keys()
    for request in every_call:
        assert fits(request.params, params_type(api.route(request)[0])), request
    for wrong in ({"payment_method_types": ["card"]}, {"mode": "pay"}, {"line_items": [{"quantity": "one"}]}):
        assert not fits(every_call[0].params | wrong, params_type("POST /v1/checkout/sessions"))


def unlike(ours, sample, path):
    if ours is None or sample is None:
        return []
    if type(ours) is not type(sample):
        return [path]
    if isinstance(ours, list):
        return unlike(ours[0], sample[0], path) if ours and sample else []
    if not isinstance(ours, dict) or path.endswith(("metadata", "data.object")):
        return []
    return [
        fault
        for name, inner in ours.items()
        for fault in (unlike(inner, sample[name], f"{path}.{name}") if name in sample else [f"{path}.{name}"])
    ]


@pytest.mark.skipif(not SAMPLES.exists(), reason="Stripe's samples are not in ../shared/data or $SHARED_DATA")
def test_every_field_of_the_fakes_objects_is_in_stripes_sample_with_the_same_type(stripe, every_call):
    samples = json.loads(SAMPLES.read_text())["resources"]
    kinds = "checkout.session payment_intent charge refund dispute transfer transfer_reversal balance_transaction event"
    ours = [json.loads(api.to_json(found)) for kind in kinds.split() for found in stripe.all(kind)]
    for request in every_call:
        if request.path.endswith(("/balance", "/balance_settings", "/login_links")):
            ours.append(json.loads(api.answer(stripe.books, request)[1]))

    assert len({found["object"] for found in ours}) == 12
    assert [fault for found in ours for fault in unlike(found, samples[found["object"]], found["object"])] == []
    assert unlike({"amount": "1", "sum": 1}, samples["refund"], "") == [".amount", ".sum"]


@pytest.fixture
def visitor(stripe):
    with httpx2.Client(base_url=stripe.address, trust_env=False, verify=False) as client:
        yield client


def test_a_visitor_pays_refunds_and_disputes_on_pages_that_are_marked_as_tests(stripe, visitor):
    made = checkout(title="<b>Credit</b>")
    page = visitor.get(made.url).text
    assert ("no real money" in page, "$10.00" in page, "<b>" in page) == (True, True, False)
    for _ in range(2):
        assert visitor.post(made.url, data={"method": "delayed"}).headers["Location"].endswith(f"done?id={made.id}")
    [payment] = stripe.all("payment_intent")

    def act(action, subject=payment, **more):
        assert f'value="{action}"' in visitor.get("/").text
        return visitor.post("/", data={"action": action, "id": subject["id"], **more}).status_code

    assert act("settle") == 303
    assert [act("refund", amount=typed) for typed in ("ten", "0", "10.01", "2.5")] == [400, 400, 400, 303]
    assert gateway.list_refunds()[0].amount_micros == 2_500_000
    assert act("fail_refund", *stripe.all("refund")) == act("dispute") == act("win", *stripe.all("dispute")) == 303
    assert sum(moved.amount_micros for moved in gateway.list_balance_transactions()) == 10 * USD


def test_an_onboarding_link_works_once(stripe, visitor):
    account_id = gateway.create_account(key="a", reference="a", email="maker@example.com")
    link = onboarding(account_id)
    assert visitor.get(link).status_code == 200
    assert visitor.get(link).headers["Location"] == "http://store.test/again"
    assert visitor.post(link).headers["Location"] == "http://store.test/return"
    assert "No transfers yet" in visitor.get(gateway.dashboard_link(account_id)).text


def test_another_site_cannot_work_the_pages(stripe, visitor):
    made = checkout()
    for headers in ({"Origin": "http://preview.localhost"}, {"Host": "rebound.test"}):
        assert visitor.post(made.url, headers=headers).status_code == 403
    assert gateway.fetch_checkout(made.id).status == "open"


def test_a_webhook_is_sent_again_until_the_store_takes_it(stripe):
    heard, statuses = [], [500, 200]

    class Store(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            heard.append(gateway.verify_event(body=body, signature=self.headers["Stripe-Signature"]))
            self.send_response_only(statuses.pop(0))
            self.end_headers()

    gateway.expire_checkout(checkout().id)
    with HTTPServer(("127.0.0.1", 0), Store) as store:
        for _ in range(2):
            threading.Thread(target=store.handle_request, daemon=True).start()
            webhooks.send_due(stripe.books, port=store.server_port, secret=connection.current().webhook_secret)
            stripe.advance(2)
    assert (heard, stripe.take_events()) == (gateway.list_events() * 2, [])


def test_the_books_outlive_the_server():
    with fake_stripe.for_a_command():
        made = checkout()
    assert gateway.mode() == gateway.Mode.OFF
    with fake_stripe.for_a_command():
        assert gateway.list_checkouts() == [made] == [checkout()]
