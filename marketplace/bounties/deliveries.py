"""What a poster gets for the reward: the winner's files, and the receipt that vouches for them."""

from contextlib import suppress

from django.db.models import QuerySet
from django.http import HttpResponse

from agents_runtime.core.events import FileRef
from agents_runtime.receipts.download import CHECKS, RECEIPT
from marketplace.bounties.models import Bounty
from marketplace.receipts import disclosure
from marketplace.receipts.services import receipt_of
from marketplace.refusals import Conflict, Refusal
from marketplace.runs import files


def manifest(bounty: Bounty) -> dict[str, FileRef]:
    """Empty until the reward is paid. No other way leads a poster to an entry's files."""
    return bounty.delivery.manifest if bounty.delivery else {}


def download(bounty: Bounty) -> HttpResponse:
    """The run's events stay its entrant's. A key that cannot sign keeps back the receipt, but not the files."""
    if bounty.winner is None:
        raise Conflict("There is no delivery until an entry has passed your checks and is paid.")
    keep_receipts(Bounty.objects.filter(pk=bounty.pk))
    bounty.refresh_from_db(fields=["receipt", "salted_checks"])
    members = {path: files.read(file) for path, file in manifest(bounty).items()}
    if bounty.receipt:
        members |= {RECEIPT: bounty.receipt.encode(), CHECKS: f"{bounty.salted_checks}\n".encode()}
    response = files.zipped(bounty.winner.run, members.items())
    response["Content-Disposition"] = f'attachment; filename="bounty-{bounty.pk.hex[:8]}.zip"'
    return response


def keep_receipts(bounties: QuerySet[Bounty]) -> None:
    """Copies each winner's receipt to its poster. That is apart from the award, so a faulty key holds up no money."""
    lacking = Bounty.objects.filter(receipt="", delivery__isnull=False)
    for bounty in lacking.filter(pk__in=bounties).select_related("winner__run"):
        assert bounty.winner
        with suppress(Refusal):
            receipt = receipt_of(bounty.winner.run)
            checks = disclosure.all_checks(bounty.winner.run, bytes.fromhex(receipt.secret)) or b""
            lacking.filter(pk=bounty.pk).update(receipt=receipt.text, salted_checks=checks.decode())
