"""A creator's activity as CSV."""

import csv
import io
from collections.abc import Iterable

from marketplace.catalog.models import Listing
from marketplace.evidence import failures
from marketplace.evidence.activity import Activity

_COUNTS = ("installs", "runs", "under_way", "succeeded")


def as_csv(activity: Activity, listings: Iterable[Listing]) -> str:
    """A row for each team on each day that anything happened to it."""
    named = {listing.pk: (listing.slug, as_text(listing.title)) for listing in listings}
    output = io.StringIO()
    output.write("\N{BYTE ORDER MARK}")  # or Excel misreads a title that is not ASCII
    # Text is always quoted, since some spreadsheets also split cells at semicolons and tabs.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["date", "team", "title", *_COUNTS, *(reason.value for reason in failures.WORDS)])
    for (day, listing_id), tally in activity.cells.items():
        counts = [getattr(tally, name) for name in _COUNTS] + [tally.failures[reason] for reason in failures.WORDS]
        writer.writerow([day.isoformat(), *named[listing_id], *counts])
    return output.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet may take any other beginning for a formula."""
    return cell if cell[:1].isalnum() else f"'{cell}"
