"""Signs each ended run's receipt, once. That is apart from its settlement, so a faulty key never keeps money held."""

import hashlib
import json
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agents_runtime.core.events import WagePaid
from agents_runtime.core.money import Price, Usage
from agents_runtime.receipts import chain, document
from agents_runtime.receipts import statement as said
from marketplace import sweeps
from marketplace.accounts import services as accounts
from marketplace.receipts import disclosure, keys
from marketplace.receipts.models import Receipt
from marketplace.refusals import Conflict
from marketplace.runs import bills, queries
from marketplace.runs.models import Call, Run

SECRET_BYTES = 32
RUNS_PER_SWEEP = 200


def receipt_of(run: Run) -> Receipt:
    """Signs it now if the sweeper has yet to. Raises Conflict, or `keys.CannotSign`."""
    if receipt := Receipt.objects.filter(run=run).first():
        return receipt
    run = Run.objects.select_related("owner", "wallet", "version__listing").get(pk=run.pk)
    _require_whole(run)
    secret = secrets.token_bytes(SECRET_BYTES)
    store, team = keys.signer_for(None), keys.signer_for(run.version.listing)
    statement = _statement(run, secret, store=store.did, team=team.did)
    text = document.signed(statement, store=store, team=team, created=_instant(timezone.now()))
    with transaction.atomic():
        accounts.lock(run.owner)  # so neither a twin of this call nor the account's deletion is under way
        _require_whole(run)
        return Receipt.objects.get_or_create(run=run, defaults={"text": text, "secret": secret.hex()})[0]


def sign_ended_runs(within_s: int | None = None) -> None:
    """Newest first, and then those that ended before the store gave receipts. Without `within_s` it reads every run."""
    unsigned = Run.objects.filter(ended_at__isnull=False, receipt=None, owner__is_active=True)
    if within_s:
        unsigned = unsigned.filter(ended_at__gt=timezone.now() - timedelta(seconds=within_s))
    for run in unsigned.order_by("-ended_at")[:RUNS_PER_SWEEP]:
        with sweeps.apart(run), suppress(Conflict, keys.CannotSign):
            receipt_of(run)


def _require_whole(run: Run) -> None:
    if not run.owner.is_active:
        raise Conflict("This run's records were erased with its buyer's account.")
    if not run.ended_at or run.hires.filter(ended_at=None).exists():
        raise Conflict("The receipt is signed once the run, and every team that it hired, has ended.")


def _statement(run: Run, secret: bytes, *, store: str, team: str) -> said.Statement:
    assert run.ended_at
    version, bill, checks = run.version, bills.as_settled(run), disclosure.all_checks(run, secret)
    return said.Statement(
        store=said.Store(id=store, url=settings.PUBLIC_URL),
        team=said.Team(id=team, slug=version.listing.slug, version=version.number, digest=version.digest),
        run=said.Run(
            id=str(run.pk),
            hired_by=str(run.hired_by_id) if run.hired_by_id else None,
            started_at=_instant(run.created_at),
            ended_at=_instant(run.ended_at),
            status=run.status,
            stop_reason=run.stop_reason,
            verdict=run.verdict,
        ),
        bill=said.Bill(
            currency=run.wallet.currency,
            pricing=run.pricing,
            cap_micros=run.cap_micros,
            spent_micros=run.spent_micros,
            fee_micros=bill.fee_micros,
            paid_micros=run.paid_micros,
            hired_micros=bill.hired_micros,
            own_key_micros=bill.own_key_micros,
        ),
        calls=[_call(call) for call in run.calls.all()],
        reviews=[said.Review(**review) for review in run.reviews.values("title", "round", "reviewer", "verdict")],
        journal=chain.over(disclosure.all_events(run, secret)),
        checks=hashlib.sha256(checks).hexdigest() if checks else None,
        files=None if run.is_veiled else queries.manifest(run),
        hires=[json.loads(receipt_of(hired).text) for hired in run.hires.order_by("created_at", "pk")],
        wages=_wages(run),
    )


def _wages(run: Run) -> list[said.Wage]:
    paid = (each.event for each in queries.moments(run, types=["wage.paid"]))
    return [
        said.Wage(role=each.role, charged_micros=each.charged_micros) for each in paid if isinstance(each, WagePaid)
    ]


def _call(call: Call) -> said.Call:
    return said.Call(
        title=call.title,
        role=call.role,
        model=call.model,
        outcome=call.outcome,
        rates=Price(call.input_rate, call.output_rate, call.cache_read_rate, call.cache_write_rate, call.nominal_price),
        usage=Usage(
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            cache_read_tokens=call.cache_read_tokens,
            cache_write_tokens=call.cache_write_tokens,
        ),
        estimated=call.estimated,
        charged_micros=call.charged_micros,
        on_own_key=call.on_own_key,
    )


def _instant(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
