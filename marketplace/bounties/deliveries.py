"""What a poster gets for the reward."""

from django.http import HttpResponse

from agents_runtime.core.events import FileRef
from marketplace.bounties.models import Bounty
from marketplace.refusals import Conflict
from marketplace.runs import files


def manifest(bounty: Bounty) -> dict[str, FileRef]:
    """Empty until the reward is paid. No other way leads a poster to an entry's files."""
    return bounty.delivery.manifest if bounty.delivery else {}


def download(bounty: Bounty) -> HttpResponse:
    if bounty.winner is None:
        raise Conflict("There is no delivery until an entry has passed your checks and is paid.")
    delivered = ((path, files.read(file)) for path, file in manifest(bounty).items())
    response = files.zipped(bounty.winner.run, delivered)
    response["Content-Disposition"] = f'attachment; filename="bounty-{bounty.pk.hex[:8]}.zip"'
    return response
