"""A zip of all that the store holds about a person, made piece by piece as it is sent."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils import timezone

from agents_runtime.core.events import FileRef
from marketplace.accounts.models import User
from marketplace.catalog.models import Version
from marketplace.catalog.queries import edited_by
from marketplace.earnings.models import Share
from marketplace.ledger.kinds import OWNERS_ACCOUNTS
from marketplace.ledger.queries import statement
from marketplace.payments.models import TopUp
from marketplace.payouts.models import Payout
from marketplace.personal_data.batches import in_batches
from marketplace.personal_data.holdings import HOLDINGS
from marketplace.receipts import downloads
from marketplace.refusals import Refusal
from marketplace.runs import files, queries
from marketplace.runs.models import Run

# Past either, the folders of further runs and uploads are left out, and named. Records are never left out.
MAX_BYTES = 2 * 1024**3
MAX_MEMBERS = 100_000  # a zip's directory is held in memory until the end

_TOP_UP = "id amount_micros mode state payment_id created_at paid_at"
_CALL = (
    "title role model outcome input_tokens output_tokens cache_read_tokens cache_write_tokens charged_micros on_own_key"
)
_SHARE = "wallet__currency sale__listing__slug role amount_micros sale__created_at sale__matured_at sale__refunded_at"
_PAYOUT = "account__mode account__stripe_id amount_micros state stripe_id created_at"
_TRANSFER = f"source__wallet__currency kind {' '.join(OWNERS_ACCOUNTS)} reference created_at"
_VERSION = "listing__slug number digest notes state rejected_for withdrawn_at created_at"
_COLUMNS = {
    "install__listing__slug": "team",
    "listing__slug": "team",
    "measurement__model": "model",
    "measurement__suite__slug": "suite",
    "measurement__version__listing__slug": "team",
    "measurement__version__number": "version",
    "text__json": "suite",
    "organisation__name": "organisation",
    "record_json": "record",
    "suite__slug": "suite",
    "sealed__checks": "checks",
    "source__wallet__currency": "currency",
    "version__listing__slug": "team",
    "version__number": "version",
    "wallet__currency": "currency",
    "sale__listing__slug": "team",
    "sale__created_at": "created_at",
    "sale__matured_at": "matured_at",
    "sale__refunded_at": "refunded_at",
    "account__mode": "mode",
    "account__stripe_id": "account",
    **{kind.value: f"{kind}_micros" for kind in OWNERS_ACCOUNTS},
}

Member = tuple[str, Iterable[bytes]]


class _Pipe(io.RawIOBase):
    """Holds what the zip has written until it is taken."""

    def __init__(self) -> None:
        self.waiting, self.total = bytearray(), 0

    def write(self, data: Any) -> int:
        self.waiting += data
        self.total += len(data)
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = bytes(self.waiting), bytearray()
        return taken


def archive(user: User) -> Iterator[bytes]:
    pipe, left_out = _Pipe(), []
    with zipfile.ZipFile(pipe, "w") as packed:
        yield from _pack(packed, pipe, _records(user))
        for folder, members in _folders(user):
            if pipe.total < MAX_BYTES and len(packed.filelist) < MAX_MEMBERS:
                yield from _pack(packed, pipe, ((f"{folder}/{name}", pieces) for name, pieces in members))
            else:
                left_out.append(f"{folder}\n".encode())
        if left_out:
            why = b"The export is full, so these are left out. A run's files can be downloaded from its page.\n"
            yield from _pack(packed, pipe, [("left-out.txt", [why, *left_out])])
    yield pipe.take()


def _pack(packed: zipfile.ZipFile, pipe: _Pipe, members: Iterable[Member]) -> Iterator[bytes]:
    for name, pieces in members:
        info = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
        info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
        with packed.open(info, "w", force_zip64=True) as member:
            for piece in pieces:
                member.write(piece)
                yield pipe.take()


def _records(user: User) -> Iterator[Member]:
    account = "email created_at last_login is_operator suspended_at suspended_for"
    yield "account.json", _table(User.objects.filter(pk=user.pk), account)
    for holding in HOLDINGS:
        yield f"{holding.name}.jsonl", _table(holding.of(user), holding.fields)
    wallets = user.party.wallets.all()
    yield "top-ups.jsonl", _table(TopUp.objects.filter(wallet__party=user.party_id), _TOP_UP)
    yield "statement.jsonl", (piece for wallet in wallets for piece in _table(statement(wallet), _TRANSFER))
    yield "earnings.jsonl", _table(Share.objects.filter(wallet__in=wallets), _SHARE)
    yield "payouts.jsonl", _table(Payout.objects.filter(account__wallet__in=wallets), _PAYOUT)
    # Not those left behind in an organisation: their text is no longer this person's to read.
    versions = Version.objects.filter(listing__in=edited_by(user), listing__owner=user, listing__is_scratch=False)
    yield "versions.jsonl", _table(versions, _VERSION)
    for batch in in_batches(versions.select_related("listing")):
        for version in batch:
            yield f"teams/{version.listing.slug}/v{version.number}.yaml", [version.template.encode()]


def _folders(user: User) -> Iterator[tuple[str, Iterator[Member]]]:
    for runs in in_batches(user.runs.filter(is_judging=False)):
        for run in runs:
            yield f"runs/{run.pk}", _run(run)
    for uploads in in_batches(user.uploads.all()):
        for upload in uploads:
            yield f"uploads/{upload.pk}", _files(upload.manifest)


def _run(run: Run) -> Iterator[Member]:
    yield "events.jsonl", _events(run)
    yield "calls.jsonl", _table(run.calls.all(), _CALL)
    yield from ((f"files/{path}", pieces) for path, pieces in _files(queries.files(run)))
    with suppress(Refusal):  # it has no receipt yet
        yield from ((f"files/{path}", [content]) for path, content in downloads.evidence(run))


def _events(run: Run) -> Iterator[bytes]:
    """As the run's page gets them. A journal's private part holds the team's text and its prompts."""
    after = 0
    while events := queries.events(run.pk, after=after):
        yield _lines(events)
        after = events[-1]["seq"]


def _files(manifest: Mapping[str, FileRef]) -> Iterator[Member]:
    for path, file in manifest.items():
        try:
            yield path, [files.read(file)]
        except FileNotFoundError:
            yield f"{path}.missing", [b"The store has lost this file.\n"]


def _table(rows: QuerySet[Any], fields: str) -> Iterator[bytes]:
    lookups = fields.split()
    names = [_COLUMNS.get(lookup, lookup) for lookup in lookups]
    for batch in in_batches(rows.values_list("pk", *lookups, named=True)):
        yield _lines(dict(zip(names, row[1:], strict=True)) for row in batch)


def _lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    lines = (json.dumps(record, cls=DjangoJSONEncoder, ensure_ascii=False) + "\n" for record in records)
    return "".join(lines).encode(errors="replace")
