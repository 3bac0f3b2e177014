from typing import Any

from django import template

from agents_runtime.receipts.statement import Statement
from marketplace.catalog.models import Listing
from marketplace.receipts import keys
from marketplace.receipts.services import receipt_of
from marketplace.refusals import Refusal
from marketplace.runs.models import Run

register = template.Library()


@register.inclusion_tag("parts/signed_receipt.html")
def signed_receipt(run: Run, *, downloads: bool = True) -> dict[str, Any]:
    """Without `downloads` it suits a reader who is not the run's owner, such as an operator."""
    try:
        said = Statement.model_validate_json(receipt_of(run).text)
    except Refusal as refusal:
        return {"why_not": str(refusal)}
    hires = [Statement.model_validate(hired) for hired in said.hires]
    return {
        "run": run,
        "said": said,
        "files": sorted((said.files or {}).items()),
        "hires": hires,
        "downloads": downloads,
    }


@register.filter
def identity(listing: Listing) -> str:
    try:
        return keys.in_use(listing).did
    except keys.CannotSign:
        return ""
