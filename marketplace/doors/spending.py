"""A token's own spending limit. It covers the token's whole life, whichever wallet pays."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import BigIntegerField, Case, F, Sum, When

from agents_runtime.core.money import format_usd
from marketplace.accounts import services as accounts
from marketplace.accounts import tokens
from marketplace.accounts.models import ApiToken, Scope
from marketplace.doors.models import Commitment
from marketplace.refusals import Forbidden, Refusal
from marketplace.runs.models import Run


class OverLimit(Refusal):
    code = "over_token_limit"
    http_status = 402


@dataclass
class Tab:
    """What one request has set going."""

    lines: list[Commitment] = field(default_factory=list)

    def add_run(self, run: Run) -> Run:
        """It counts as its hold until it ends, and then as what was paid."""
        self.lines.append(Commitment(subject=run.reference, amount_micros=run.held_micros, run=run))
        return run

    def add(self, subject: str, amount_micros: int) -> None:
        """It counts in full, for good."""
        self.lines.append(Commitment(subject=subject, amount_micros=amount_micros))


@contextmanager
def within_limit(token: ApiToken) -> Iterator[Tab]:
    """Undoes all that is done inside it, if what is put on the tab would take the token over its limit.

    Counting afterwards lets a repeated request through, since its service returns what is already counted.
    """
    tab = Tab()
    if token.limit_micros is None:
        yield tab
        return
    with transaction.atomic():
        accounts.lock(token.user)
        if not ApiToken.objects.filter(pk=token.pk).exists():
            raise Forbidden("This token has been revoked.")
        before = used_micros(token)
        yield tab
        for line in tab.lines:
            _count(token, line)
        if (after := used_micros(token)) > max(before, token.limit_micros):
            left = max(0, token.limit_micros - before)
            raise OverLimit(
                f"This could cost {format_usd(after - before)}, and {format_usd(left)} is left of the token's limit of "
                f"{format_usd(token.limit_micros)}. Ask for less, or use another token."
            )


def on_work(token: ApiToken) -> AbstractContextManager[Tab]:
    """As `within_limit`, for a route of another scope that starts runs."""
    tokens.require_scope(token, Scope.RUN)
    return within_limit(token)


def used_micros(token: ApiToken) -> int:
    counted = Case(
        When(run__ended_at__isnull=False, then=F("run__paid_micros")),
        default=F("amount_micros"),
        output_field=BigIntegerField(),
    )
    return int(token.commitments.aggregate(total=Sum(counted, default=0))["total"])


def _count(token: ApiToken, line: Commitment) -> None:
    new = {"amount_micros": line.amount_micros, "run": line.run}
    kept, _ = token.commitments.get_or_create(subject=line.subject, defaults=new)
    if kept.amount_micros < line.amount_micros:  # a batch was given a larger cap
        token.commitments.filter(pk=kept.pk).update(amount_micros=line.amount_micros)
