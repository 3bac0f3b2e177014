"""Acceptance checks drafted from a goal. A draft is a small run like any other, with a cap and a receipt."""

import re

from django.db.models import QuerySet

from agents_runtime.core.text import printable
from agents_runtime.verify.acceptance import Row
from marketplace.accounts.models import User
from marketplace.catalog.queries import latest_version
from marketplace.catalog.services import CHECK_DRAFTER
from marketplace.runs import queries, services
from marketplace.runs.models import Run

CAP_MICROS = 100_000

_REPEATED_PROGRAM = re.compile(r"^((python3?|node) +)?main\.(py|js)\b")


def start(*, user: User, goal: str, cap_micros: int = CAP_MICROS, idempotency_key: str = "") -> Run:
    version = latest_version(user=user, slug=CHECK_DRAFTER)
    return services.launch(
        user=user, version=version, goal=goal, cap_micros=cap_micros, idempotency_key=idempotency_key
    )


def drafts_of(user: User) -> QuerySet[Run]:
    return queries.runs_of(user).filter(version__listing__slug=CHECK_DRAFTER)


def proposed_rows(run: Run) -> list[Row]:
    """A model's guesses. They judge nothing until the buyer sends them with a launch."""
    outputs = ended.outputs if (ended := queries.ending(run)) else {}
    rows = []
    for case in outputs.get("draft", {}).get("cases", []):
        arguments = _REPEATED_PROGRAM.sub("", printable(case["arguments"]).strip())
        if expect := printable(case["prints"]).strip():
            rows.append(Row(run=f"{outputs['program']} {arguments.strip()}".strip(), expect=expect))
    return list(dict.fromkeys(rows))
