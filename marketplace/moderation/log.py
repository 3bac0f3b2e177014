"""The audit log. An action and its line are saved in one transaction."""

import csv
import io
import json
from collections.abc import Mapping
from datetime import date

from django.db.models import Q, QuerySet

from agents_runtime.core.text import printable
from marketplace.accounts.models import User
from marketplace.catalog.models import Listing, Version
from marketplace.moderation.models import Action
from marketplace.refusals import Refusal
from marketplace.skills.models import Release

MAX_REASON_CHARS = 2_000
MAX_CSV_ROWS = 20_000

Facts = Mapping[str, str | int | bool | None]


def read_reason(typed: str, *, is_needed: bool) -> str:
    reason = printable(typed).strip()
    if is_needed and not reason:
        raise Refusal("Give a reason. The person concerned is shown it.", field="reason")
    if len(reason) > MAX_REASON_CHARS:
        message = f"A reason is at most {MAX_REASON_CHARS:,} characters. This has {len(reason):,}."
        raise Refusal(message, field="reason")
    return reason


def record(operator: User | None, kind: Action.Kind, subject: str, reason: str, *, before: Facts, after: Facts) -> None:
    Action.objects.create(operator=operator, kind=kind, subject=subject, reason=reason, before=before, after=after)


def name_of(thing: User | Listing | Version | Release) -> str:
    match thing:
        case User():
            return f"user {thing.pk}"
        case Listing():
            return f"team {thing.slug}"
        case Version():
            return f"{name_of(thing.listing)} version {thing.number}"
        case Release():
            return f"skill {thing.name} {thing.pk}"


def find(
    *, kind: str = "", by: int | None = None, about: str = "", since: date | None = None, until: date | None = None
) -> QuerySet[Action]:
    """Newest first. `about` is whole words of the subject, so "user 1" does not find user 12."""
    given = {"kind": kind, "operator_id": by, "at__date__gte": since, "at__date__lte": until}
    actions = Action.objects.filter(**{lookup: value for lookup, value in given.items() if value}).order_by("-pk")
    if not (words := " ".join(printable(about).split())):
        return actions
    at_an_end = Q(subject__iexact=words) | Q(subject__istartswith=f"{words} ") | Q(subject__iendswith=f" {words}")
    return actions.filter(at_an_end | Q(subject__icontains=f" {words} "))


def as_csv(actions: QuerySet[Action]) -> str:
    if (count := actions.count()) > MAX_CSV_ROWS:
        raise Refusal(f"A download holds {MAX_CSV_ROWS:,} lines, and this would have {count:,}. Choose fewer days.")
    text = io.StringIO()
    text.write("\ufeff")  # or Excel misreads UTF-8
    rows = csv.writer(text, quoting=csv.QUOTE_ALL)
    rows.writerow(["id", "at", "who", "what", "on", "why", "before", "after"])
    for each in actions:
        facts = (json.dumps(side, ensure_ascii=False) for side in (each.before, each.after))
        cells = (str(each.pk), each.at.isoformat(timespec="seconds"), each.who, each.kind, each.subject, each.reason)
        rows.writerow(map(_inert, (*cells, *facts)))
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else cell
