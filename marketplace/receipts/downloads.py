"""A receipt as a file, alone or beside all that it vouches for."""

from collections.abc import Iterator
from itertools import chain

from django.http import HttpResponse

from agents_runtime.receipts.download import CHECKS, JOURNAL, RECEIPT
from marketplace.receipts import disclosure
from marketplace.receipts.services import receipt_of
from marketplace.runs import files, queries, withholding
from marketplace.runs.models import Run


def alone(run: Run) -> HttpResponse:
    disposition = f'attachment; filename="{run.version.listing.name}-{run.pk.hex[:8]}-receipt.json"'
    headers = {"Content-Disposition": disposition}
    return HttpResponse(receipt_of(run).text, content_type="application/json", headers=headers)


def with_the_files(run: Run) -> HttpResponse:
    withholding.require_revealed(run)
    delivered = ((path, files.read(file)) for path, file in queries.files(run).items())
    return files.zipped(run, chain(evidence(run), delivered), suffix="-signed")


def evidence(run: Run) -> Iterator[tuple[str, bytes]]:
    """By their paths among the run's files."""
    receipt = receipt_of(run)
    secret = bytes.fromhex(receipt.secret)
    yield RECEIPT, receipt.text.encode()
    yield JOURNAL, b"".join(line + b"\n" for line in disclosure.events_for_owner(run, secret))
    if checks := disclosure.checks_for_owner(run, secret):
        yield CHECKS, checks + b"\n"
