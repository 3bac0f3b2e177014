"""Examines the Stripe account that the settings name: a glance for `doctor`, and a trial for `check-stripe`."""

import os
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial

from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.money import format_usd
from marketplace import gateway
from marketplace.gateway import Mode, connection
from marketplace.stack.findings import Advice, report

_NOWHERE = "https://example.com/"  # Stripe wants addresses to send a browser to, and no browser comes
_TRIAL_MICROS = 5_000_000


def summary() -> str:
    if connection.wants_fake() or gateway.mode() == Mode.FAKE:
        return "no account is connected, so payments are tests against the fake; see docs/stripe.md"
    if gateway.mode() == Mode.OFF:
        raise Advice(f"payments are off. {gateway.why_off()} See docs/stripe.md.")
    return f"a {gateway.mode()} key; {_balance()}"


def check() -> bool:
    """It moves no money. It leaves an expired checkout and an unfinished connected account behind."""
    if "_live_" in os.environ.get("STRIPE_SECRET_KEY", ""):
        raise BadInput("STRIPE_SECRET_KEY is a live key. check-stripe creates objects, so it takes only a test key.")
    if gateway.mode() == Mode.OFF:
        raise BadInput(f"There is no account to check. {gateway.why_off()} See docs/stripe.md.")
    if gateway.mode() == Mode.FAKE:
        print("This is the fake Stripe, so nothing below tells you about a real account.")
    return report({"Key": _balance}) and report(
        {
            "Checkout": _checkout,
            "Lists": _lists,
            "Connect": _connect,
            "Webhook": _webhook,
            "Platform payouts": _platform_payouts,
        }
    )


def _balance() -> str:
    return f"Stripe answers, and {format_usd(gateway.balance().available_micros)} is available"


def _checkout() -> str:
    reference = f"check:{uuid.uuid4()}"
    create = partial(
        gateway.create_checkout,
        key=reference,
        reference=reference,
        amount_micros=_TRIAL_MICROS,
        title="AgentStore's check",
        success_url=_NOWHERE,
        cancel_url=_NOWHERE,
    )
    made = create()
    if create().id != made.id:
        raise Unavailable("the same idempotency key made a second checkout.")
    gateway.expire_checkout(made.id)
    found = gateway.fetch_checkout(made.id)
    if (found.status, found.amount_micros, found.reference) != ("expired", _TRIAL_MICROS, reference):
        raise Unavailable(f"a checkout was made and expired, but came back as {found}.")
    return "one was made, repeated under its key, expired and fetched"


def _lists() -> str:
    since = datetime.now(UTC) - timedelta(hours=1)
    counts = {
        "checkouts": len(gateway.list_checkouts(since=since)),
        "refunds": len(gateway.list_refunds(since=since)),
        "disputes": len(gateway.list_disputes(since=since)),
        "transfers": len(gateway.list_transfers(since=since)),
        "events": len(gateway.list_events(since=since)),
        "balance transactions": len(gateway.list_balance_transactions(since=since)),
    }
    return f"in the last hour, {', '.join(f'{name} {count}' for name, count in counts.items())}"


def _connect() -> str:
    reference = f"check:{uuid.uuid4()}"
    account_id = gateway.create_account(key=reference, reference=reference, email="check@example.com")
    gateway.onboarding_link(account_id=account_id, refresh_url=_NOWHERE, return_url=_NOWHERE)
    if gateway.can_be_paid(account_id):
        raise Unavailable(f"{account_id} can be paid, though nobody has onboarded it.")
    return f"{account_id} was made, with a link to onboarding, and cannot be paid yet"


def _webhook() -> str:
    ours = [hook for hook in gateway.list_webhooks() if hook.is_enabled and hook.url.endswith("/webhooks/stripe")]
    if not ours:
        raise Advice("no endpoint ends in /webhooks/stripe. Add one, unless something else forwards the events.")
    subscribed = {name for hook in ours for name in hook.event_types}
    if "*" not in subscribed and (missing := [name for name in gateway.EVENT_TYPES if name not in subscribed]):
        raise Unavailable(f"subscribe {ours[0].url} to {', '.join(missing)}.")
    return f"{ours[0].url} is subscribed to every event that the store reads"


def _platform_payouts() -> str:
    if (interval := gateway.payout_interval()) != "manual":
        raise Unavailable(f"they are {interval}, and would drain the balance that pays creators. Make them manual.")
    return "manual"
